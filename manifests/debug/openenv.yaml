# Written by `reviewlab env package`.
spec_version: 1
name: reviewlab_debug
version: "1.0.0"
description: "Fix a Python function until its hidden tests pass."
type: space
runtime: fastapi
app: server.app:app
port: 8000

validation:
  reward:
    range: [-3.0, 1.1]
    oracle_tolerance: 0.0
    floor_margin: 0.4
  resources: {cpu: 1.0, memory_mb: 2048, disk_mb: 1024, episode_timeout_s: 300.0}
  capabilities:
    verifier: {kind: reward_channel}
    task_api: true
    declared_task_count: {"test": 154, "train": 543}
  types:
    tags: [code, debug]

grader:
  kind: deterministic
  score: The sum of an episode's rewards. The last step's metadata has its breakdown.
  range: [-3.0, 1.1]
  entry: reviewlab.envs.debug.tasks:TestSplit
  solved: The code passes the visible tests and the hidden ones.

schemas:
  action:
    additionalProperties: false
    description: "`analyze` and `test` run the visible tests. `fix` spends an attempt on all of them. `submit` ends the episode."
    properties:
      action_type: {"enum": ["analyze", "fix", "test", "submit"], "title": "Action Type", "type": "string"}
      code: {"anyOf": [{"maxLength": 200000, "type": "string"}, {"type": "null"}], "default": null, "description": "The whole program, which replaces `current_code`. `fix` needs it; the other actions may have it.", "title": "Code"}
    required: ["action_type"]
    title: "DebugAction"
    type: "object"
  observation:
    $defs:
      CallOutcome: {"description": "How a call ended.", "enum": ["returned", "raised", "unloadable", "exited", "crashed", "out_of_time", "out_of_memory", "too_large", "garbled"], "title": "CallOutcome", "type": "string"}
      VisibleResult: {"description": "What came of one visible test.", "properties": {"passed": {"title": "Passed", "type": "boolean"}, "outcome": {"$ref": "#/$defs/CallOutcome"}, "actual": {"anyOf": [{"type": "string"}, {"type": "null"}], "description": "What the call returned, written as Python and shortened.", "title": "Actual"}, "error": {"anyOf": [{"type": "string"}, {"type": "null"}], "description": "Why it returned nothing, as in `KeyError: 'name'`.", "title": "Error"}, "line": {"anyOf": [{"type": "integer"}, {"type": "null"}], "description": "The line of `current_code` at which it raised or was stopped.", "title": "Line"}, "output": {"description": "The start of what it printed, which is never graded.", "title": "Output", "type": "string"}}, "required": ["passed", "outcome", "actual", "error", "line", "output"], "title": "VisibleResult", "type": "object"}
      VisibleTest: {"description": "The arguments of one call, and what it must return.", "properties": {"args": {"items": {}, "title": "Args", "type": "array"}, "expected": {"title": "Expected"}}, "required": ["args", "expected"], "title": "VisibleTest", "type": "object"}
    description: "The task, and the result of the last action."
    properties:
      task_id: {"title": "Task Id", "type": "string"}
      description: {"title": "Description", "type": "string"}
      entry_point: {"description": "The function that the tests call.", "title": "Entry Point", "type": "string"}
      buggy_code: {"description": "The program as the episode began with it.", "title": "Buggy Code", "type": "string"}
      current_code: {"description": "The code of the latest action that had any.", "title": "Current Code", "type": "string"}
      expected_output: {"description": "The visible tests, one to a line.", "title": "Expected Output", "type": "string"}
      visible_tests: {"items": {"$ref": "#/$defs/VisibleTest"}, "title": "Visible Tests", "type": "array"}
      results: {"description": "For each visible test, up to one that ended the run.", "items": {"$ref": "#/$defs/VisibleResult"}, "title": "Results", "type": "array"}
      errors: {"description": "A line for each failure in the last action's run.", "items": {"type": "string"}, "title": "Errors", "type": "array"}
      feedback: {"title": "Feedback", "type": "string"}
      solved: {"description": "Whether `current_code` has been seen to pass the hidden tests.", "title": "Solved", "type": "boolean"}
      attempts_left: {"title": "Attempts Left", "type": "integer"}
      steps_left: {"title": "Steps Left", "type": "integer"}
      available_actions: {"items": {"enum": ["analyze", "fix", "test", "submit"], "type": "string"}, "title": "Available Actions", "type": "array"}
      error: {"anyOf": [{"type": "string"}, {"type": "null"}], "default": null, "description": "Why the last action was refused.", "title": "Error"}
    required: ["task_id", "description", "entry_point", "buggy_code", "current_code", "expected_output", "visible_tests", "results", "errors", "feedback", "solved", "attempts_left", "steps_left", "available_actions"]
    title: "DebugObservation"
    type: "object"
  state:
    description: "Progress through an episode. `task_id` is null before the first reset."
    properties:
      task_id: {"anyOf": [{"type": "string"}, {"type": "null"}], "default": null, "title": "Task Id"}
      current_step: {"default": 0, "title": "Current Step", "type": "integer"}
      max_steps: {"default": 0, "title": "Max Steps", "type": "integer"}
      attempts_used: {"default": 0, "title": "Attempts Used", "type": "integer"}
      max_attempts: {"default": 0, "title": "Max Attempts", "type": "integer"}
      done: {"default": false, "title": "Done", "type": "boolean"}
      total_reward: {"default": 0.0, "title": "Total Reward", "type": "number"}
      solved: {"default": false, "title": "Solved", "type": "boolean"}
      actions_taken: {"default": [], "items": {"enum": ["analyze", "fix", "test", "submit"], "type": "string"}, "title": "Actions Taken", "type": "array"}
      current_code: {"default": "", "title": "Current Code", "type": "string"}
    title: "DebugState"
    type: "object"

tasks:
  - {"id": "add_days-061c582b", "label": "add_days", "split": "test"}
  - {"id": "add_days-06633d66", "label": "add_days", "split": "test"}
  - {"id": "add_days-0805b502", "label": "add_days", "split": "test"}
  - {"id": "add_days-0f93f214", "label": "add_days", "split": "test"}
  - {"id": "add_days-1318507a", "label": "add_days", "split": "test"}
  - {"id": "add_days-1adac2f9", "label": "add_days", "split": "test"}
  - {"id": "add_days-23e0287e", "label": "add_days", "split": "test"}
  - {"id": "add_days-3f4f0e1f", "label": "add_days", "split": "test"}
  - {"id": "add_days-53f42862", "label": "add_days", "split": "test"}
  - {"id": "add_days-5e040472", "label": "add_days", "split": "test"}
  - {"id": "add_days-6437eead", "label": "add_days", "split": "test"}
  - {"id": "add_days-6b3602c8", "label": "add_days", "split": "test"}
  - {"id": "add_days-75f4dcec", "label": "add_days", "split": "test"}
  - {"id": "add_days-e81283cf", "label": "add_days", "split": "test"}
  - {"id": "add_fractions-0080babf", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-183d3f3b", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-46d09457", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-4efe6b96", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-554c7cae", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-8633fbcd", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-88b777b5", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-a26afa17", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-a2b1f6c1", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-a91f2f92", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-cdc5ad1c", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-e15e3316", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-f49cdeb1", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-fd66b581", "label": "add_fractions", "split": "test"}
  - {"id": "apply_transfers-1c32c482", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-207703b9", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-255b1471", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-31b5dba6", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-3dea4cf1", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-40207fdc", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-45b0e326", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-5da67051", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-6cacd4a5", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-6fce14af", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-73405614", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-90f2bdc5", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-9c032660", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-b0f84c1a", "label": "apply_transfers", "split": "train"}
  - {"id": "autocomplete-12e0f169", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-17def7b2", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-27bfb387", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-294940ba", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-397a50fe", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-50a062c1", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-6011c605", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-64a74541", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-6c067e32", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-8426d794", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-b650e113", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-ca3055c0", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-cdbeda5f", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-da711084", "label": "autocomplete", "split": "train"}
  - {"id": "average_by-2a529e7e", "label": "average_by", "split": "train"}
  - {"id": "average_by-343768b2", "label": "average_by", "split": "train"}
  - {"id": "average_by-433921da", "label": "average_by", "split": "train"}
  - {"id": "average_by-5cef8513", "label": "average_by", "split": "train"}
  - {"id": "average_by-610c0863", "label": "average_by", "split": "train"}
  - {"id": "average_by-6be67986", "label": "average_by", "split": "train"}
  - {"id": "average_by-7dbc371d", "label": "average_by", "split": "train"}
  - {"id": "average_by-81935368", "label": "average_by", "split": "train"}
  - {"id": "average_by-885a799a", "label": "average_by", "split": "train"}
  - {"id": "average_by-95198207", "label": "average_by", "split": "train"}
  - {"id": "average_by-a0e13635", "label": "average_by", "split": "train"}
  - {"id": "average_by-a467e5fa", "label": "average_by", "split": "train"}
  - {"id": "average_by-bad94849", "label": "average_by", "split": "train"}
  - {"id": "average_by-efa2db76", "label": "average_by", "split": "train"}
  - {"id": "bracket_error-0d4e43f0", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-193198ad", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-33c7c39c", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-394b56c4", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-492419c5", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-5799e69c", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-5cfba4de", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-5da12054", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-64f08556", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-70d1b0b0", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-75675d81", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-a5b55d8e", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-c99ddfa8", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-e0576538", "label": "bracket_error", "split": "train"}
  - {"id": "caesar_shift-394f4550", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-56179834", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-5cf7a9ef", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-5f94682c", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-7e95b3c4", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-7ec7750e", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-8e0c12c5", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-a508ca9c", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-b06eae95", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-b7e0166a", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-c7d96261", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-e85f97f3", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-fa80561a", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-fd91e7b5", "label": "caesar_shift", "split": "train"}
  - {"id": "chain_of_command-13526760", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-13ec39e8", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-1a8496ae", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-263b0e1f", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-40593fa2", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-4667abd4", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-699be577", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-7499be4b", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-755272b6", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-812be424", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-88fd24e4", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-992823a0", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-bb61c8f1", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-f1087064", "label": "chain_of_command", "split": "train"}
  - {"id": "cheapest_route-0225f214", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-074346d9", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-1ba0bb23", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-2225da0d", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-29ebfc0d", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-5364f212", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-5a71cd0f", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-6c9c619a", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-7c920d5b", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-8ff34ef3", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-966d0696", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-a6aa5703", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-a96b60f8", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-f31b7c18", "label": "cheapest_route", "split": "test"}
  - {"id": "check_digit-1909b325", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-1f2dbada", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-222abb2d", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-32a16dd2", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-37f3294f", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-3bfaf581", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-4a4d1fc2", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-4a8cdcb5", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-6ea7c965", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-78248cb3", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-82e39643", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-8e5a4b31", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-a909a370", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-dfe140a5", "label": "check_digit", "split": "train"}
  - {"id": "compare_versions-002124ae", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-1b724d7c", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-1f4dc711", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-21c9c2b4", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-326d8e33", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-45a235d2", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-583e5cd6", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-5974ad8b", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-8cf8c3bd", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-8d56302e", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-9764f486", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-a4f23781", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-b14762ea", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-bac6cc2f", "label": "compare_versions", "split": "train"}
  - {"id": "evaluate-121cf9e7", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-18a93ad6", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-19b53743", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-251461bd", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-2852ee3e", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-31cc7783", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-343aebc6", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-533bea5c", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-5b05ab86", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-7be94c59", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-a39e1cbd", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-cf8e9087", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-dfc93a2b", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-ffc71a62", "label": "evaluate", "split": "train"}
  - {"id": "expand_braces-193d3bad", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-19a62862", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-1fdc0ac8", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-2da98106", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-37a34bda", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-38197f62", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-3d0c6fb1", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-413f91c8", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-52b2d454", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-58131e27", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-58d05283", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-b62fdaef", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-b6d0bcf7", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-f1ed0c76", "label": "expand_braces", "split": "test"}
  - {"id": "expand_runs-0abb3318", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-17383035", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-2c588285", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-3a4c8ae7", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-5fa549cf", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-80888ab9", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-80d54f59", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-b0eb4b52", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-bee45b17", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-cf015305", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-d2d36e09", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-dcd82a1a", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-de85c63d", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-e92cf078", "label": "expand_runs", "split": "train"}
  - {"id": "factor_string-13a7e54d", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-18e130f6", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-3f6223fa", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-3ff5e6cd", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-46d3fdc9", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-47e862d0", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-60b97a53", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-8500eb7b", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-b48bf539", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-c486af96", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-cf8a9429", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-d82a4e86", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-e2062b9f", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-fdf1d0f4", "label": "factor_string", "split": "train"}
  - {"id": "fill_template-04a126fd", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-05f35f76", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-0a1ca9b2", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-0cde7a18", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-3828625d", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-3d2c18a4", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-527cbbac", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-57cb3c90", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-5c0e6353", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-69d6ad94", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-7322b5f0", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-73514fd1", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-84f39e3d", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-b117ba79", "label": "fill_template", "split": "train"}
  - {"id": "flatten_keys-0b5d1f0f", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-1834ebde", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-2c4261b8", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-2c68cdea", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-2f1d7d33", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-3029518b", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-371a44cc", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-5ceb1f5b", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-5e559b29", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-71538a5a", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-843ea724", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-9230ac58", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-ba1bf87c", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-c96559a6", "label": "flatten_keys", "split": "train"}
  - {"id": "folder_sizes-05c96736", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-0b11c392", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-18e0a7d5", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-2070414e", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-355d49e0", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-38378ca2", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-453f1de2", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-5113ef37", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-5bb1bc6b", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-6b533991", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-6e924d45", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-aad8c588", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-c66b6d4c", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-f1fb8f7c", "label": "folder_sizes", "split": "train"}
  - {"id": "format_table-1529194b", "label": "format_table", "split": "train"}
  - {"id": "format_table-1b692c16", "label": "format_table", "split": "train"}
  - {"id": "format_table-1e295c83", "label": "format_table", "split": "train"}
  - {"id": "format_table-36def0b9", "label": "format_table", "split": "train"}
  - {"id": "format_table-4e546f8a", "label": "format_table", "split": "train"}
  - {"id": "format_table-58bfce93", "label": "format_table", "split": "train"}
  - {"id": "format_table-59ac842c", "label": "format_table", "split": "train"}
  - {"id": "format_table-64c3d62e", "label": "format_table", "split": "train"}
  - {"id": "format_table-65184ecc", "label": "format_table", "split": "train"}
  - {"id": "format_table-74a49f9c", "label": "format_table", "split": "train"}
  - {"id": "format_table-7cfb955f", "label": "format_table", "split": "train"}
  - {"id": "format_table-c14a3960", "label": "format_table", "split": "train"}
  - {"id": "format_table-d30adf3f", "label": "format_table", "split": "train"}
  - {"id": "format_table-ef3494fb", "label": "format_table", "split": "train"}
  - {"id": "free_slots-0feb585e", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-23d64644", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-27d990e1", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-2e08dc44", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-2e4fca9d", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-2fdc9661", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-35cd6d1e", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-3a04ea9b", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-3df2489f", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-4dfbacfc", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-54188424", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-5f5173a6", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-6cde970a", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-a8105a84", "label": "free_slots", "split": "train"}
  - {"id": "histogram-0b84957e", "label": "histogram", "split": "test"}
  - {"id": "histogram-1d301f2b", "label": "histogram", "split": "test"}
  - {"id": "histogram-28b6157f", "label": "histogram", "split": "test"}
  - {"id": "histogram-2b47e702", "label": "histogram", "split": "test"}
  - {"id": "histogram-46fd893d", "label": "histogram", "split": "test"}
  - {"id": "histogram-473573d2", "label": "histogram", "split": "test"}
  - {"id": "histogram-5da3f95b", "label": "histogram", "split": "test"}
  - {"id": "histogram-8c9ea142", "label": "histogram", "split": "test"}
  - {"id": "histogram-a47c701e", "label": "histogram", "split": "test"}
  - {"id": "histogram-aa1f1aa5", "label": "histogram", "split": "test"}
  - {"id": "histogram-ace8a73e", "label": "histogram", "split": "test"}
  - {"id": "histogram-b6a10a46", "label": "histogram", "split": "test"}
  - {"id": "histogram-c73a7892", "label": "histogram", "split": "test"}
  - {"id": "histogram-ce4218c4", "label": "histogram", "split": "test"}
  - {"id": "income_tax-0894741b", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-14bb6674", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-2a4c20d7", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-2c87a2cd", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-3142cacd", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-343e5133", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-3d15529d", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-56e3a595", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-5da039b8", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-77019dc7", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-88534f3a", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-8ca6aa85", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-914da39e", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-de87441e", "label": "income_tax", "split": "train"}
  - {"id": "install_order-14dee304", "label": "install_order", "split": "train"}
  - {"id": "install_order-30e01baf", "label": "install_order", "split": "train"}
  - {"id": "install_order-42995d12", "label": "install_order", "split": "train"}
  - {"id": "install_order-4558aecb", "label": "install_order", "split": "train"}
  - {"id": "install_order-5b89c4fe", "label": "install_order", "split": "train"}
  - {"id": "install_order-5bc46f0b", "label": "install_order", "split": "train"}
  - {"id": "install_order-617d87f1", "label": "install_order", "split": "train"}
  - {"id": "install_order-80b08b8d", "label": "install_order", "split": "train"}
  - {"id": "install_order-926037f7", "label": "install_order", "split": "train"}
  - {"id": "install_order-9266dd27", "label": "install_order", "split": "train"}
  - {"id": "install_order-a400df27", "label": "install_order", "split": "train"}
  - {"id": "install_order-ae1caf38", "label": "install_order", "split": "train"}
  - {"id": "install_order-b8e40cc8", "label": "install_order", "split": "train"}
  - {"id": "install_order-d43d7a91", "label": "install_order", "split": "train"}
  - {"id": "island_sizes-074f967b", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-143c0382", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-14a433e5", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-187dc09f", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-228b0a6a", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-2c2f5ad4", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-343af874", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-4c6d86c9", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-621c0bdc", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-7d3a8c9c", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-94229e0c", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-9b314e09", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-9f53bbb9", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-b926f69e", "label": "island_sizes", "split": "test"}
  - {"id": "join_orders-096ee911", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-0a878e21", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-2b554f47", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-3703a173", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-38d449c6", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-49e16566", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-4eba90a0", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-728c357b", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-75a8a10a", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-7d94e59b", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-a1b649d5", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-c0336081", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-d151f08d", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-dbc519de", "label": "join_orders", "split": "train"}
  - {"id": "league_table-00b01b5e", "label": "league_table", "split": "train"}
  - {"id": "league_table-1788f761", "label": "league_table", "split": "train"}
  - {"id": "league_table-1f6e6d60", "label": "league_table", "split": "train"}
  - {"id": "league_table-30a27c8e", "label": "league_table", "split": "train"}
  - {"id": "league_table-4400efce", "label": "league_table", "split": "train"}
  - {"id": "league_table-525b3ba8", "label": "league_table", "split": "train"}
  - {"id": "league_table-5f2585cd", "label": "league_table", "split": "train"}
  - {"id": "league_table-7742605b", "label": "league_table", "split": "train"}
  - {"id": "league_table-7e3d26e7", "label": "league_table", "split": "train"}
  - {"id": "league_table-a9cd4ed4", "label": "league_table", "split": "train"}
  - {"id": "league_table-c344f264", "label": "league_table", "split": "train"}
  - {"id": "league_table-c4c63848", "label": "league_table", "split": "train"}
  - {"id": "league_table-cf793b7c", "label": "league_table", "split": "train"}
  - {"id": "league_table-f83970e4", "label": "league_table", "split": "train"}
  - {"id": "lru_trace-20ce9cee", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-2aca6405", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-4aead705", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-526f0c47", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-5e584fb4", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-7010f5ff", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-733c5109", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-8f8053fb", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-9875a341", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-a91a4467", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-bfeb071b", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-c35b8e85", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-f231968f", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-fdfa92b4", "label": "lru_trace", "split": "train"}
  - {"id": "matrix_power-00ad7c16", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-051844f8", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-06638340", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-096053b5", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-0bf2a8e5", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-0fd27e04", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-1c3f742b", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-1eca8e17", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-289eaa2a", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-4a1c0562", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-51924c72", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-5339bade", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-813cb220", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-d3860228", "label": "matrix_power", "split": "train"}
  - {"id": "merge_settings-127d1806", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-146eb1d5", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-1dcbf9f3", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-1f8105a8", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-2c197afc", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-2edcf605", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-37bba735", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-4b7dddf7", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-5f2ca330", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-6476ae34", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-96bfb134", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-aae5a1ef", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-b532b3f7", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-d141c59c", "label": "merge_settings", "split": "train"}
  - {"id": "moving_median-17fcb9db", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-2e98e495", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-454a37ac", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-45c72cc5", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-5b5b0e3a", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-76eee81c", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-830e5570", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-85a912df", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-a3e33b17", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-a4eb9577", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-aa04fb31", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-b2d1ece6", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-d6f91b20", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-f3b4f45f", "label": "moving_median", "split": "train"}
  - {"id": "order_total-04e84bb4", "label": "order_total", "split": "train"}
  - {"id": "order_total-0fc5c3e3", "label": "order_total", "split": "train"}
  - {"id": "order_total-2c803924", "label": "order_total", "split": "train"}
  - {"id": "order_total-38a841bf", "label": "order_total", "split": "train"}
  - {"id": "order_total-4bb93d9c", "label": "order_total", "split": "train"}
  - {"id": "order_total-4c19a8a3", "label": "order_total", "split": "train"}
  - {"id": "order_total-50b4ebb5", "label": "order_total", "split": "train"}
  - {"id": "order_total-6435407d", "label": "order_total", "split": "train"}
  - {"id": "order_total-65f352dc", "label": "order_total", "split": "train"}
  - {"id": "order_total-6c8a95b2", "label": "order_total", "split": "train"}
  - {"id": "order_total-9c49781b", "label": "order_total", "split": "train"}
  - {"id": "order_total-bff563ef", "label": "order_total", "split": "train"}
  - {"id": "order_total-e24e1091", "label": "order_total", "split": "train"}
  - {"id": "order_total-ecdef6a7", "label": "order_total", "split": "train"}
  - {"id": "page_numbers-061d7199", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-0b998e43", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-1bc481ff", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-30c6022b", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-47c96cf3", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-4ec92a33", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-52f466ec", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-534b585a", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-547fc9f1", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-698a07f3", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-6a82d2a8", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-952cbcce", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-e97ccbdd", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-f9fce837", "label": "page_numbers", "split": "train"}
  - {"id": "paginate-01b627f5", "label": "paginate", "split": "train"}
  - {"id": "paginate-0642bc06", "label": "paginate", "split": "train"}
  - {"id": "paginate-0d03a72d", "label": "paginate", "split": "train"}
  - {"id": "paginate-1207f466", "label": "paginate", "split": "train"}
  - {"id": "paginate-26912b04", "label": "paginate", "split": "train"}
  - {"id": "paginate-3c9f9b37", "label": "paginate", "split": "train"}
  - {"id": "paginate-4ff6152d", "label": "paginate", "split": "train"}
  - {"id": "paginate-58e45ea0", "label": "paginate", "split": "train"}
  - {"id": "paginate-67d15589", "label": "paginate", "split": "train"}
  - {"id": "paginate-6a729752", "label": "paginate", "split": "train"}
  - {"id": "paginate-75a44499", "label": "paginate", "split": "train"}
  - {"id": "paginate-9fbadc94", "label": "paginate", "split": "train"}
  - {"id": "paginate-cde885c9", "label": "paginate", "split": "train"}
  - {"id": "paginate-fc9dd855", "label": "paginate", "split": "train"}
  - {"id": "parse_csv-01281d4f", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-05c80216", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-1fe92e79", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-3162284a", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-3c30e21a", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-47ff6c4c", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-4cefc0a5", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-69a1a008", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-8112074d", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-9eebb3ef", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-bbbe1ed8", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-bc782265", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-e99a3522", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-ff3df069", "label": "parse_csv", "split": "train"}
  - {"id": "parse_duration-3f644b37", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-47424c84", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-52fa463a", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-57559c6b", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-5b361d45", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-6189e503", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-811db24c", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-85042c6a", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-974322ad", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-9bfaa3a9", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-a4f0744f", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-b8818b7d", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-c46bb24e", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-d5cd092c", "label": "parse_duration", "split": "train"}
  - {"id": "parse_ini-1a2394ed", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-26145b82", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-27027315", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-2875b79f", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-32615a7b", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-33b9e971", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-5e5008f1", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-680fec4f", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-6c92cd0c", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-6f712dad", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-72a889fc", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-af7c701b", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-d0b2e05d", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-e4fb6a8f", "label": "parse_ini", "split": "test"}
  - {"id": "parse_query-0e773867", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-1f6b94c2", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-20bc06da", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-29b4db1d", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-300c12c3", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-3358abd3", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-3f1957a8", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-6a55571f", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-6edd3f63", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-7edb7717", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-9509292b", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-99c7926e", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-a3d2f7a6", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-ba257cc8", "label": "parse_query", "split": "train"}
  - {"id": "pluck-0346f8fc", "label": "pluck", "split": "test"}
  - {"id": "pluck-03b30cb3", "label": "pluck", "split": "test"}
  - {"id": "pluck-0d795434", "label": "pluck", "split": "test"}
  - {"id": "pluck-158f2e52", "label": "pluck", "split": "test"}
  - {"id": "pluck-21870338", "label": "pluck", "split": "test"}
  - {"id": "pluck-27083a92", "label": "pluck", "split": "test"}
  - {"id": "pluck-2e61c095", "label": "pluck", "split": "test"}
  - {"id": "pluck-312862fd", "label": "pluck", "split": "test"}
  - {"id": "pluck-3180b5dd", "label": "pluck", "split": "test"}
  - {"id": "pluck-42e9dd06", "label": "pluck", "split": "test"}
  - {"id": "pluck-4a92f183", "label": "pluck", "split": "test"}
  - {"id": "pluck-8da248eb", "label": "pluck", "split": "test"}
  - {"id": "pluck-c4824de3", "label": "pluck", "split": "test"}
  - {"id": "pluck-f7af9747", "label": "pluck", "split": "test"}
  - {"id": "rate_limit-02ef742e", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-09bb6e4b", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-19577446", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-1f130360", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-2d405d5f", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-350e7498", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-39e17f66", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-47a1a65e", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-4b949852", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-4e4ebbf6", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-58b63675", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-6e324921", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-aa76f0e0", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-f09cceb2", "label": "rate_limit", "split": "train"}
  - {"id": "resolve_path-0b5e6fa6", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-0b9be7e9", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-0e074bcf", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-1ab84def", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-2ab5dac3", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-2beb7b80", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-31765ff1", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-384860dc", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-38cf89c8", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-3946c0e3", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-53270e61", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-6de4d89d", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-992b3434", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-bb1d9014", "label": "resolve_path", "split": "train"}
  - {"id": "restock_list-06121b06", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-2443bd16", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-2f928c1f", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-3cb6bf59", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-553149fc", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-64d49758", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-72301073", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-7fcb9359", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-c0e85bb5", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-ce2f182e", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-cf4bb157", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-d6c4eb03", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-ed94b22a", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-f0c64fcc", "label": "restock_list", "split": "test"}
  - {"id": "roman_value-10be3d75", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-1831b2c2", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-28822950", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-312c18ca", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-31ec4d79", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-38c24eac", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-3cf21089", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-4a4224b1", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-a840903b", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-b8beedad", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-c0f4726c", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-cb2684b3", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-d9b22343", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-ed8ba59c", "label": "roman_value", "split": "train"}
  - {"id": "run_machine-01bf6caf", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-0d4cd305", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-123190da", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-277f4652", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-37726def", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-3a90d4aa", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-446150e9", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-48905845", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-4d016157", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-5cb2676d", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-71a943d7", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-828ecf45", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-9bb8f743", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-f32b9823", "label": "run_machine", "split": "train"}
  - {"id": "spiral-0c2753ad", "label": "spiral", "split": "train"}
  - {"id": "spiral-1aae6cc6", "label": "spiral", "split": "train"}
  - {"id": "spiral-2f9797dc", "label": "spiral", "split": "train"}
  - {"id": "spiral-363bd55d", "label": "spiral", "split": "train"}
  - {"id": "spiral-36b2bcdb", "label": "spiral", "split": "train"}
  - {"id": "spiral-393129db", "label": "spiral", "split": "train"}
  - {"id": "spiral-6d955c91", "label": "spiral", "split": "train"}
  - {"id": "spiral-9b64dc21", "label": "spiral", "split": "train"}
  - {"id": "spiral-9db648d7", "label": "spiral", "split": "train"}
  - {"id": "spiral-abb8d00a", "label": "spiral", "split": "train"}
  - {"id": "spiral-ae53c2e1", "label": "spiral", "split": "train"}
  - {"id": "spiral-e2131683", "label": "spiral", "split": "train"}
  - {"id": "spiral-e71e7b00", "label": "spiral", "split": "train"}
  - {"id": "spiral-f2999c49", "label": "spiral", "split": "train"}
  - {"id": "split_bill-023474d1", "label": "split_bill", "split": "train"}
  - {"id": "split_bill-05213b26", "label": "split_bill", "split": "train"}
  - {"id": "split_bill-077ea2b0", "label": "split_bill", "split": "train"}
  - {"id": "split_bill-0fcfd348", "label": "split_bill", "split": "train"}
  - {"id": "split_bill-524c010c", "label": "split_bill", "split": "train"}
  - {"id": "split_bill-5715de26", "label": "split_bill", "split": "train"}
  - {"id": "split_bill-8d30134d", "label": "split_bill", "split": "train"}
  - {"id": "split_bill-938a7311", "label": "split_bill", "split": "train"}
  - {"id": "split_bill-a0e9ebfa", "label": "split_bill", "split": "train"}
  - {"id": "split_bill-ced19b6e", "label": "split_bill", "split": "train"}
  - {"id": "split_bill-da26eccc", "label": "split_bill", "split": "train"}
  - {"id": "summarise_log-0b91acda", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-0da3f2f3", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-2a1eab43", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-3851240a", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-731780c0", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-7b85b05a", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-8ba68839", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-8fb168c8", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-90411318", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-b6744c60", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-be4e8211", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-d2efadd3", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-dd091877", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-e205deae", "label": "summarise_log", "split": "test"}
  - {"id": "to_base-069f44bf", "label": "to_base", "split": "train"}
  - {"id": "to_base-099bf10c", "label": "to_base", "split": "train"}
  - {"id": "to_base-36eefe41", "label": "to_base", "split": "train"}
  - {"id": "to_base-3dc3edf9", "label": "to_base", "split": "train"}
  - {"id": "to_base-6289cdf2", "label": "to_base", "split": "train"}
  - {"id": "to_base-6e1dc18d", "label": "to_base", "split": "train"}
  - {"id": "to_base-84002b7a", "label": "to_base", "split": "train"}
  - {"id": "to_base-8b46e902", "label": "to_base", "split": "train"}
  - {"id": "to_base-90eb19af", "label": "to_base", "split": "train"}
  - {"id": "to_base-a0009885", "label": "to_base", "split": "train"}
  - {"id": "to_base-a6300ee9", "label": "to_base", "split": "train"}
  - {"id": "to_base-adf4c974", "label": "to_base", "split": "train"}
  - {"id": "to_base-ae0428c9", "label": "to_base", "split": "train"}
  - {"id": "to_base-c7ac2d25", "label": "to_base", "split": "train"}
  - {"id": "top_words-01cc9669", "label": "top_words", "split": "train"}
  - {"id": "top_words-2f1e2c82", "label": "top_words", "split": "train"}
  - {"id": "top_words-3b582920", "label": "top_words", "split": "train"}
  - {"id": "top_words-3ed35492", "label": "top_words", "split": "train"}
  - {"id": "top_words-45ebebec", "label": "top_words", "split": "train"}
  - {"id": "top_words-5e03b07f", "label": "top_words", "split": "train"}
  - {"id": "top_words-695a30f8", "label": "top_words", "split": "train"}
  - {"id": "top_words-822fd23e", "label": "top_words", "split": "train"}
  - {"id": "top_words-873c4c43", "label": "top_words", "split": "train"}
  - {"id": "top_words-89a98c8d", "label": "top_words", "split": "train"}
  - {"id": "top_words-8e924ad2", "label": "top_words", "split": "train"}
  - {"id": "top_words-a20d5be7", "label": "top_words", "split": "train"}
  - {"id": "top_words-a66beed9", "label": "top_words", "split": "train"}
  - {"id": "top_words-b58617c2", "label": "top_words", "split": "train"}
  - {"id": "unique_slugs-020ecae9", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-06aa8cc3", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-0b256ac6", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-135fb2cd", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-3726e5a4", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-4843dfca", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-532bae23", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-5828a546", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-5cdc59a0", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-635095fe", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-6a0f1537", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-86dc4243", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-aa49ba0d", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-d29c9f89", "label": "unique_slugs", "split": "train"}
  - {"id": "wrap_text-01e8e5c7", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-2abdd9eb", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-2dd6ec2b", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-453d96f6", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-4b38cdab", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-4d19f335", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-5c0197f3", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-6dcb16d8", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-77517459", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-a75da427", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-acd83bd2", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-bd883c61", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-c0fc3c36", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-f4f3f30c", "label": "wrap_text", "split": "test"}

# Written by `reviewlab env package`.
spec_version: 1
name: reviewlab_debug
version: "1.1.0"
description: "Fix a Python function, or a bug in a repository, until its hidden tests pass."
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
  entry: reviewlab.envs.debug.environment:DebugEnvironment
  solved: The code passes the visible tests and the hidden ones.

schemas:
  action:
    additionalProperties: false
    description: "`analyze` and `test` run the visible tests. `fix` spends an attempt on all of them. `submit` ends the episode.\n\nA repository task also has `view`, `search`, `edit` and `run`, and only it takes any field but `code`."
    properties:
      action_type: {"enum": ["analyze", "fix", "test", "submit", "view", "search", "edit", "run"], "title": "Action Type", "type": "string"}
      code: {"anyOf": [{"maxLength": 200000, "type": "string"}, {"type": "null"}], "default": null, "description": "The whole program, which replaces `current_code`. In a repository, the whole file at `path`.", "title": "Code"}
      path: {"anyOf": [{"maxLength": 4096, "type": "string"}, {"type": "null"}], "default": null, "description": "The file or folder to view, search or edit, from the root.", "title": "Path"}
      line: {"anyOf": [{"minimum": 1, "type": "integer"}, {"type": "null"}], "default": null, "description": "The first line to view.", "title": "Line"}
      end_line: {"anyOf": [{"minimum": 1, "type": "integer"}, {"type": "null"}], "default": null, "description": "The last line to view.", "title": "End Line"}
      text: {"anyOf": [{"maxLength": 4096, "type": "string"}, {"type": "null"}], "default": null, "description": "What to search for, as plain text.", "title": "Text"}
      old_text: {"anyOf": [{"maxLength": 200000, "type": "string"}, {"type": "null"}], "default": null, "description": "What an edit replaces. It must occur exactly once in the file.", "title": "Old Text"}
      new_text: {"anyOf": [{"maxLength": 200000, "type": "string"}, {"type": "null"}], "default": null, "description": "What replaces `old_text`.", "title": "New Text"}
      delete: {"anyOf": [{"type": "boolean"}, {"type": "null"}], "default": null, "description": "Whether an edit deletes the file at `path`.", "title": "Delete"}
      command: {"anyOf": [{"maxLength": 30000, "type": "string"}, {"type": "null"}], "default": null, "description": "The shell command to run.", "title": "Command"}
      tests: {"anyOf": [{"items": {"type": "string"}, "maxItems": 1000, "type": "array"}, {"type": "null"}], "default": null, "description": "The tests or test files for `test`. By default, the visible ones.", "title": "Tests"}
      patch: {"anyOf": [{"maxLength": 2000000, "type": "string"}, {"type": "null"}], "default": null, "description": "A git diff that `edit`, `fix` or `submit` applies first.", "title": "Patch"}
    required: ["action_type"]
    title: "DebugAction"
    type: "object"
  observation:
    $defs:
      CallOutcome: {"description": "How a call ended.", "enum": ["returned", "raised", "unloadable", "exited", "crashed", "out_of_time", "out_of_memory", "too_large", "garbled"], "title": "CallOutcome", "type": "string"}
      RepositoryTestResult: {"description": "What came of one of a repository's visible tests.", "properties": {"test": {"title": "Test", "type": "string"}, "passed": {"title": "Passed", "type": "boolean"}, "message": {"description": "Why it failed, shortened.", "title": "Message", "type": "string"}}, "required": ["test", "passed", "message"], "title": "RepositoryTestResult", "type": "object"}
      VisibleResult: {"description": "What came of one visible test.", "properties": {"passed": {"title": "Passed", "type": "boolean"}, "outcome": {"$ref": "#/$defs/CallOutcome"}, "actual": {"anyOf": [{"type": "string"}, {"type": "null"}], "description": "What the call returned, written as Python and shortened.", "title": "Actual"}, "error": {"anyOf": [{"type": "string"}, {"type": "null"}], "description": "Why it returned nothing, as in `KeyError: 'name'`.", "title": "Error"}, "line": {"anyOf": [{"type": "integer"}, {"type": "null"}], "description": "The line of `current_code` at which it raised or was stopped.", "title": "Line"}, "output": {"description": "The start of what it printed, which is never graded.", "title": "Output", "type": "string"}}, "required": ["passed", "outcome", "actual", "error", "line", "output"], "title": "VisibleResult", "type": "object"}
      VisibleTest: {"description": "The arguments of one call, and what it must return or raise.", "properties": {"args": {"items": {}, "title": "Args", "type": "array"}, "expected": {"title": "Expected"}, "raises": {"anyOf": [{"type": "string"}, {"type": "null"}], "default": null, "description": "The class that it must raise. `expected` is then null.", "title": "Raises"}}, "required": ["args", "expected"], "title": "VisibleTest", "type": "object"}
    description: "The task, and the result of the last action. The fields of the other `kind` of task are empty."
    properties:
      task_id: {"title": "Task Id", "type": "string"}
      kind: {"default": "function", "enum": ["function", "repository"], "title": "Kind", "type": "string"}
      description: {"title": "Description", "type": "string"}
      entry_point: {"description": "The function that the tests call.", "title": "Entry Point", "type": "string"}
      buggy_code: {"description": "The program as the episode began with it.", "title": "Buggy Code", "type": "string"}
      current_code: {"description": "The code of the latest action that had any.", "title": "Current Code", "type": "string"}
      expected_output: {"description": "The visible tests, one to a line.", "title": "Expected Output", "type": "string"}
      visible_tests: {"items": {"$ref": "#/$defs/VisibleTest"}, "title": "Visible Tests", "type": "array"}
      results: {"description": "For each visible test, up to one that ended the run.", "items": {"$ref": "#/$defs/VisibleResult"}, "title": "Results", "type": "array"}
      repo: {"default": "", "description": "The repository's name.", "title": "Repo", "type": "string"}
      test_command: {"default": "", "description": "The command that runs the repository's tests.", "title": "Test Command", "type": "string"}
      failing_tests: {"default": [], "description": "Visible tests that failed when the episode began.", "items": {"type": "string"}, "title": "Failing Tests", "type": "array"}
      output: {"default": "", "description": "What the last action showed. At first, the repository's top folders.", "title": "Output", "type": "string"}
      exit_code: {"anyOf": [{"type": "integer"}, {"type": "null"}], "default": null, "description": "That of the last action's command, unless it was stopped.", "title": "Exit Code"}
      test_results: {"default": [], "description": "Of the last action's run: tests that failed, and those of `failing_tests` that passed.", "items": {"$ref": "#/$defs/RepositoryTestResult"}, "title": "Test Results", "type": "array"}
      hidden_test_fails: {"default": false, "description": "Whether the last action failed for that reason alone.", "title": "Hidden Test Fails", "type": "boolean"}
      changed_files: {"default": [], "items": {"type": "string"}, "title": "Changed Files", "type": "array"}
      diff: {"default": "", "description": "The changes so far. A long one is cut: the state has it whole.", "title": "Diff", "type": "string"}
      errors: {"description": "A line for each failure in the last action's run.", "items": {"type": "string"}, "title": "Errors", "type": "array"}
      feedback: {"title": "Feedback", "type": "string"}
      solved: {"description": "Whether the code, as it is now, has been seen to pass the hidden tests.", "title": "Solved", "type": "boolean"}
      attempts_left: {"title": "Attempts Left", "type": "integer"}
      steps_left: {"title": "Steps Left", "type": "integer"}
      available_actions: {"items": {"enum": ["analyze", "fix", "test", "submit", "view", "search", "edit", "run"], "type": "string"}, "title": "Available Actions", "type": "array"}
      error: {"anyOf": [{"type": "string"}, {"type": "null"}], "default": null, "description": "Why the last action was refused.", "title": "Error"}
    required: ["task_id", "description", "entry_point", "buggy_code", "current_code", "expected_output", "visible_tests", "results", "errors", "feedback", "solved", "attempts_left", "steps_left", "available_actions"]
    title: "DebugObservation"
    type: "object"
  state:
    description: "Progress through an episode. `task_id` is null before the first reset."
    properties:
      task_id: {"anyOf": [{"type": "string"}, {"type": "null"}], "default": null, "title": "Task Id"}
      kind: {"default": "function", "enum": ["function", "repository"], "title": "Kind", "type": "string"}
      current_step: {"default": 0, "title": "Current Step", "type": "integer"}
      max_steps: {"default": 0, "title": "Max Steps", "type": "integer"}
      attempts_used: {"default": 0, "title": "Attempts Used", "type": "integer"}
      max_attempts: {"default": 0, "title": "Max Attempts", "type": "integer"}
      done: {"default": false, "title": "Done", "type": "boolean"}
      total_reward: {"default": 0.0, "title": "Total Reward", "type": "number"}
      solved: {"default": false, "title": "Solved", "type": "boolean"}
      actions_taken: {"default": [], "items": {"enum": ["analyze", "fix", "test", "submit", "view", "search", "edit", "run"], "type": "string"}, "title": "Actions Taken", "type": "array"}
      current_code: {"default": "", "title": "Current Code", "type": "string"}
      changed_files: {"default": [], "items": {"type": "string"}, "title": "Changed Files", "type": "array"}
      diff: {"default": "", "title": "Diff", "type": "string"}
    title: "DebugState"
    type: "object"

tasks:
  - {"id": "add_days-061c582b", "kind": "function", "label": "add_days", "split": "test"}
  - {"id": "add_days-06633d66", "kind": "function", "label": "add_days", "split": "test"}
  - {"id": "add_days-0805b502", "kind": "function", "label": "add_days", "split": "test"}
  - {"id": "add_days-0f93f214", "kind": "function", "label": "add_days", "split": "test"}
  - {"id": "add_days-1318507a", "kind": "function", "label": "add_days", "split": "test"}
  - {"id": "add_days-1adac2f9", "kind": "function", "label": "add_days", "split": "test"}
  - {"id": "add_days-23e0287e", "kind": "function", "label": "add_days", "split": "test"}
  - {"id": "add_days-3f4f0e1f", "kind": "function", "label": "add_days", "split": "test"}
  - {"id": "add_days-53f42862", "kind": "function", "label": "add_days", "split": "test"}
  - {"id": "add_days-5e040472", "kind": "function", "label": "add_days", "split": "test"}
  - {"id": "add_days-6437eead", "kind": "function", "label": "add_days", "split": "test"}
  - {"id": "add_days-6b3602c8", "kind": "function", "label": "add_days", "split": "test"}
  - {"id": "add_days-75f4dcec", "kind": "function", "label": "add_days", "split": "test"}
  - {"id": "add_days-e81283cf", "kind": "function", "label": "add_days", "split": "test"}
  - {"id": "add_fractions-0080babf", "kind": "function", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-183d3f3b", "kind": "function", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-46d09457", "kind": "function", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-4efe6b96", "kind": "function", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-554c7cae", "kind": "function", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-8633fbcd", "kind": "function", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-88b777b5", "kind": "function", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-a26afa17", "kind": "function", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-a2b1f6c1", "kind": "function", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-a91f2f92", "kind": "function", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-cdc5ad1c", "kind": "function", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-e15e3316", "kind": "function", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-f49cdeb1", "kind": "function", "label": "add_fractions", "split": "test"}
  - {"id": "add_fractions-fd66b581", "kind": "function", "label": "add_fractions", "split": "test"}
  - {"id": "apply_transfers-1c32c482", "kind": "function", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-207703b9", "kind": "function", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-255b1471", "kind": "function", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-31b5dba6", "kind": "function", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-3dea4cf1", "kind": "function", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-40207fdc", "kind": "function", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-45b0e326", "kind": "function", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-5da67051", "kind": "function", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-6cacd4a5", "kind": "function", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-6fce14af", "kind": "function", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-73405614", "kind": "function", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-90f2bdc5", "kind": "function", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-9c032660", "kind": "function", "label": "apply_transfers", "split": "train"}
  - {"id": "apply_transfers-b0f84c1a", "kind": "function", "label": "apply_transfers", "split": "train"}
  - {"id": "autocomplete-12e0f169", "kind": "function", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-17def7b2", "kind": "function", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-27bfb387", "kind": "function", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-294940ba", "kind": "function", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-397a50fe", "kind": "function", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-50a062c1", "kind": "function", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-6011c605", "kind": "function", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-64a74541", "kind": "function", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-6c067e32", "kind": "function", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-8426d794", "kind": "function", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-b650e113", "kind": "function", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-ca3055c0", "kind": "function", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-cdbeda5f", "kind": "function", "label": "autocomplete", "split": "train"}
  - {"id": "autocomplete-da711084", "kind": "function", "label": "autocomplete", "split": "train"}
  - {"id": "average_by-2a529e7e", "kind": "function", "label": "average_by", "split": "train"}
  - {"id": "average_by-343768b2", "kind": "function", "label": "average_by", "split": "train"}
  - {"id": "average_by-433921da", "kind": "function", "label": "average_by", "split": "train"}
  - {"id": "average_by-5cef8513", "kind": "function", "label": "average_by", "split": "train"}
  - {"id": "average_by-610c0863", "kind": "function", "label": "average_by", "split": "train"}
  - {"id": "average_by-6be67986", "kind": "function", "label": "average_by", "split": "train"}
  - {"id": "average_by-7dbc371d", "kind": "function", "label": "average_by", "split": "train"}
  - {"id": "average_by-81935368", "kind": "function", "label": "average_by", "split": "train"}
  - {"id": "average_by-885a799a", "kind": "function", "label": "average_by", "split": "train"}
  - {"id": "average_by-95198207", "kind": "function", "label": "average_by", "split": "train"}
  - {"id": "average_by-a0e13635", "kind": "function", "label": "average_by", "split": "train"}
  - {"id": "average_by-a467e5fa", "kind": "function", "label": "average_by", "split": "train"}
  - {"id": "average_by-bad94849", "kind": "function", "label": "average_by", "split": "train"}
  - {"id": "average_by-efa2db76", "kind": "function", "label": "average_by", "split": "train"}
  - {"id": "bracket_error-0d4e43f0", "kind": "function", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-193198ad", "kind": "function", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-33c7c39c", "kind": "function", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-394b56c4", "kind": "function", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-492419c5", "kind": "function", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-5799e69c", "kind": "function", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-5cfba4de", "kind": "function", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-5da12054", "kind": "function", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-64f08556", "kind": "function", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-70d1b0b0", "kind": "function", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-75675d81", "kind": "function", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-a5b55d8e", "kind": "function", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-c99ddfa8", "kind": "function", "label": "bracket_error", "split": "train"}
  - {"id": "bracket_error-e0576538", "kind": "function", "label": "bracket_error", "split": "train"}
  - {"id": "caesar_shift-394f4550", "kind": "function", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-56179834", "kind": "function", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-5cf7a9ef", "kind": "function", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-5f94682c", "kind": "function", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-7e95b3c4", "kind": "function", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-7ec7750e", "kind": "function", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-8e0c12c5", "kind": "function", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-a508ca9c", "kind": "function", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-b06eae95", "kind": "function", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-b7e0166a", "kind": "function", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-c7d96261", "kind": "function", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-e85f97f3", "kind": "function", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-fa80561a", "kind": "function", "label": "caesar_shift", "split": "train"}
  - {"id": "caesar_shift-fd91e7b5", "kind": "function", "label": "caesar_shift", "split": "train"}
  - {"id": "chain_of_command-13526760", "kind": "function", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-13ec39e8", "kind": "function", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-1a8496ae", "kind": "function", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-263b0e1f", "kind": "function", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-40593fa2", "kind": "function", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-4667abd4", "kind": "function", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-699be577", "kind": "function", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-7499be4b", "kind": "function", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-755272b6", "kind": "function", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-812be424", "kind": "function", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-88fd24e4", "kind": "function", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-992823a0", "kind": "function", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-bb61c8f1", "kind": "function", "label": "chain_of_command", "split": "train"}
  - {"id": "chain_of_command-f1087064", "kind": "function", "label": "chain_of_command", "split": "train"}
  - {"id": "cheapest_route-0225f214", "kind": "function", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-074346d9", "kind": "function", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-1ba0bb23", "kind": "function", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-2225da0d", "kind": "function", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-29ebfc0d", "kind": "function", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-5364f212", "kind": "function", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-5a71cd0f", "kind": "function", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-6c9c619a", "kind": "function", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-7c920d5b", "kind": "function", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-8ff34ef3", "kind": "function", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-966d0696", "kind": "function", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-a6aa5703", "kind": "function", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-a96b60f8", "kind": "function", "label": "cheapest_route", "split": "test"}
  - {"id": "cheapest_route-f31b7c18", "kind": "function", "label": "cheapest_route", "split": "test"}
  - {"id": "check_digit-1909b325", "kind": "function", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-1f2dbada", "kind": "function", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-222abb2d", "kind": "function", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-32a16dd2", "kind": "function", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-37f3294f", "kind": "function", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-3bfaf581", "kind": "function", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-4a4d1fc2", "kind": "function", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-4a8cdcb5", "kind": "function", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-6ea7c965", "kind": "function", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-78248cb3", "kind": "function", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-82e39643", "kind": "function", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-8e5a4b31", "kind": "function", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-a909a370", "kind": "function", "label": "check_digit", "split": "train"}
  - {"id": "check_digit-dfe140a5", "kind": "function", "label": "check_digit", "split": "train"}
  - {"id": "compare_versions-002124ae", "kind": "function", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-1b724d7c", "kind": "function", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-1f4dc711", "kind": "function", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-21c9c2b4", "kind": "function", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-326d8e33", "kind": "function", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-45a235d2", "kind": "function", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-583e5cd6", "kind": "function", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-5974ad8b", "kind": "function", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-8cf8c3bd", "kind": "function", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-8d56302e", "kind": "function", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-9764f486", "kind": "function", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-a4f23781", "kind": "function", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-b14762ea", "kind": "function", "label": "compare_versions", "split": "train"}
  - {"id": "compare_versions-bac6cc2f", "kind": "function", "label": "compare_versions", "split": "train"}
  - {"id": "evaluate-121cf9e7", "kind": "function", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-18a93ad6", "kind": "function", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-19b53743", "kind": "function", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-251461bd", "kind": "function", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-2852ee3e", "kind": "function", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-31cc7783", "kind": "function", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-343aebc6", "kind": "function", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-533bea5c", "kind": "function", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-5b05ab86", "kind": "function", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-7be94c59", "kind": "function", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-a39e1cbd", "kind": "function", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-cf8e9087", "kind": "function", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-dfc93a2b", "kind": "function", "label": "evaluate", "split": "train"}
  - {"id": "evaluate-ffc71a62", "kind": "function", "label": "evaluate", "split": "train"}
  - {"id": "expand_braces-193d3bad", "kind": "function", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-19a62862", "kind": "function", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-1fdc0ac8", "kind": "function", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-2da98106", "kind": "function", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-37a34bda", "kind": "function", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-38197f62", "kind": "function", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-3d0c6fb1", "kind": "function", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-413f91c8", "kind": "function", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-52b2d454", "kind": "function", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-58131e27", "kind": "function", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-58d05283", "kind": "function", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-b62fdaef", "kind": "function", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-b6d0bcf7", "kind": "function", "label": "expand_braces", "split": "test"}
  - {"id": "expand_braces-f1ed0c76", "kind": "function", "label": "expand_braces", "split": "test"}
  - {"id": "expand_runs-0abb3318", "kind": "function", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-17383035", "kind": "function", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-2c588285", "kind": "function", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-3a4c8ae7", "kind": "function", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-5fa549cf", "kind": "function", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-80888ab9", "kind": "function", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-80d54f59", "kind": "function", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-b0eb4b52", "kind": "function", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-bee45b17", "kind": "function", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-cf015305", "kind": "function", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-d2d36e09", "kind": "function", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-dcd82a1a", "kind": "function", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-de85c63d", "kind": "function", "label": "expand_runs", "split": "train"}
  - {"id": "expand_runs-e92cf078", "kind": "function", "label": "expand_runs", "split": "train"}
  - {"id": "factor_string-13a7e54d", "kind": "function", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-18e130f6", "kind": "function", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-3f6223fa", "kind": "function", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-3ff5e6cd", "kind": "function", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-46d3fdc9", "kind": "function", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-47e862d0", "kind": "function", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-60b97a53", "kind": "function", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-8500eb7b", "kind": "function", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-b48bf539", "kind": "function", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-c486af96", "kind": "function", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-cf8a9429", "kind": "function", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-d82a4e86", "kind": "function", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-e2062b9f", "kind": "function", "label": "factor_string", "split": "train"}
  - {"id": "factor_string-fdf1d0f4", "kind": "function", "label": "factor_string", "split": "train"}
  - {"id": "fill_template-04a126fd", "kind": "function", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-05f35f76", "kind": "function", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-0a1ca9b2", "kind": "function", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-0cde7a18", "kind": "function", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-3828625d", "kind": "function", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-3d2c18a4", "kind": "function", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-527cbbac", "kind": "function", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-57cb3c90", "kind": "function", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-5c0e6353", "kind": "function", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-69d6ad94", "kind": "function", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-7322b5f0", "kind": "function", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-73514fd1", "kind": "function", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-84f39e3d", "kind": "function", "label": "fill_template", "split": "train"}
  - {"id": "fill_template-b117ba79", "kind": "function", "label": "fill_template", "split": "train"}
  - {"id": "flatten_keys-0b5d1f0f", "kind": "function", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-1834ebde", "kind": "function", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-2c4261b8", "kind": "function", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-2c68cdea", "kind": "function", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-2f1d7d33", "kind": "function", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-3029518b", "kind": "function", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-371a44cc", "kind": "function", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-5ceb1f5b", "kind": "function", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-5e559b29", "kind": "function", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-71538a5a", "kind": "function", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-843ea724", "kind": "function", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-9230ac58", "kind": "function", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-ba1bf87c", "kind": "function", "label": "flatten_keys", "split": "train"}
  - {"id": "flatten_keys-c96559a6", "kind": "function", "label": "flatten_keys", "split": "train"}
  - {"id": "folder_sizes-05c96736", "kind": "function", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-0b11c392", "kind": "function", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-18e0a7d5", "kind": "function", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-2070414e", "kind": "function", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-355d49e0", "kind": "function", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-38378ca2", "kind": "function", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-453f1de2", "kind": "function", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-5113ef37", "kind": "function", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-5bb1bc6b", "kind": "function", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-6b533991", "kind": "function", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-6e924d45", "kind": "function", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-aad8c588", "kind": "function", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-c66b6d4c", "kind": "function", "label": "folder_sizes", "split": "train"}
  - {"id": "folder_sizes-f1fb8f7c", "kind": "function", "label": "folder_sizes", "split": "train"}
  - {"id": "format_table-1529194b", "kind": "function", "label": "format_table", "split": "train"}
  - {"id": "format_table-1b692c16", "kind": "function", "label": "format_table", "split": "train"}
  - {"id": "format_table-1e295c83", "kind": "function", "label": "format_table", "split": "train"}
  - {"id": "format_table-36def0b9", "kind": "function", "label": "format_table", "split": "train"}
  - {"id": "format_table-4e546f8a", "kind": "function", "label": "format_table", "split": "train"}
  - {"id": "format_table-58bfce93", "kind": "function", "label": "format_table", "split": "train"}
  - {"id": "format_table-59ac842c", "kind": "function", "label": "format_table", "split": "train"}
  - {"id": "format_table-64c3d62e", "kind": "function", "label": "format_table", "split": "train"}
  - {"id": "format_table-65184ecc", "kind": "function", "label": "format_table", "split": "train"}
  - {"id": "format_table-74a49f9c", "kind": "function", "label": "format_table", "split": "train"}
  - {"id": "format_table-7cfb955f", "kind": "function", "label": "format_table", "split": "train"}
  - {"id": "format_table-c14a3960", "kind": "function", "label": "format_table", "split": "train"}
  - {"id": "format_table-d30adf3f", "kind": "function", "label": "format_table", "split": "train"}
  - {"id": "format_table-ef3494fb", "kind": "function", "label": "format_table", "split": "train"}
  - {"id": "free_slots-0feb585e", "kind": "function", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-23d64644", "kind": "function", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-27d990e1", "kind": "function", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-2e08dc44", "kind": "function", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-2e4fca9d", "kind": "function", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-2fdc9661", "kind": "function", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-35cd6d1e", "kind": "function", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-3a04ea9b", "kind": "function", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-3df2489f", "kind": "function", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-4dfbacfc", "kind": "function", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-54188424", "kind": "function", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-5f5173a6", "kind": "function", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-6cde970a", "kind": "function", "label": "free_slots", "split": "train"}
  - {"id": "free_slots-a8105a84", "kind": "function", "label": "free_slots", "split": "train"}
  - {"id": "histogram-0b84957e", "kind": "function", "label": "histogram", "split": "test"}
  - {"id": "histogram-1d301f2b", "kind": "function", "label": "histogram", "split": "test"}
  - {"id": "histogram-28b6157f", "kind": "function", "label": "histogram", "split": "test"}
  - {"id": "histogram-2b47e702", "kind": "function", "label": "histogram", "split": "test"}
  - {"id": "histogram-46fd893d", "kind": "function", "label": "histogram", "split": "test"}
  - {"id": "histogram-473573d2", "kind": "function", "label": "histogram", "split": "test"}
  - {"id": "histogram-5da3f95b", "kind": "function", "label": "histogram", "split": "test"}
  - {"id": "histogram-8c9ea142", "kind": "function", "label": "histogram", "split": "test"}
  - {"id": "histogram-a47c701e", "kind": "function", "label": "histogram", "split": "test"}
  - {"id": "histogram-aa1f1aa5", "kind": "function", "label": "histogram", "split": "test"}
  - {"id": "histogram-ace8a73e", "kind": "function", "label": "histogram", "split": "test"}
  - {"id": "histogram-b6a10a46", "kind": "function", "label": "histogram", "split": "test"}
  - {"id": "histogram-c73a7892", "kind": "function", "label": "histogram", "split": "test"}
  - {"id": "histogram-ce4218c4", "kind": "function", "label": "histogram", "split": "test"}
  - {"id": "income_tax-0894741b", "kind": "function", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-14bb6674", "kind": "function", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-2a4c20d7", "kind": "function", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-2c87a2cd", "kind": "function", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-3142cacd", "kind": "function", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-343e5133", "kind": "function", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-3d15529d", "kind": "function", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-56e3a595", "kind": "function", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-5da039b8", "kind": "function", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-77019dc7", "kind": "function", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-88534f3a", "kind": "function", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-8ca6aa85", "kind": "function", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-914da39e", "kind": "function", "label": "income_tax", "split": "train"}
  - {"id": "income_tax-de87441e", "kind": "function", "label": "income_tax", "split": "train"}
  - {"id": "install_order-14dee304", "kind": "function", "label": "install_order", "split": "train"}
  - {"id": "install_order-30e01baf", "kind": "function", "label": "install_order", "split": "train"}
  - {"id": "install_order-42995d12", "kind": "function", "label": "install_order", "split": "train"}
  - {"id": "install_order-4558aecb", "kind": "function", "label": "install_order", "split": "train"}
  - {"id": "install_order-5b89c4fe", "kind": "function", "label": "install_order", "split": "train"}
  - {"id": "install_order-5bc46f0b", "kind": "function", "label": "install_order", "split": "train"}
  - {"id": "install_order-617d87f1", "kind": "function", "label": "install_order", "split": "train"}
  - {"id": "install_order-80b08b8d", "kind": "function", "label": "install_order", "split": "train"}
  - {"id": "install_order-926037f7", "kind": "function", "label": "install_order", "split": "train"}
  - {"id": "install_order-9266dd27", "kind": "function", "label": "install_order", "split": "train"}
  - {"id": "install_order-a400df27", "kind": "function", "label": "install_order", "split": "train"}
  - {"id": "install_order-ae1caf38", "kind": "function", "label": "install_order", "split": "train"}
  - {"id": "install_order-b8e40cc8", "kind": "function", "label": "install_order", "split": "train"}
  - {"id": "install_order-d43d7a91", "kind": "function", "label": "install_order", "split": "train"}
  - {"id": "island_sizes-074f967b", "kind": "function", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-143c0382", "kind": "function", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-14a433e5", "kind": "function", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-187dc09f", "kind": "function", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-228b0a6a", "kind": "function", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-2c2f5ad4", "kind": "function", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-343af874", "kind": "function", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-4c6d86c9", "kind": "function", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-621c0bdc", "kind": "function", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-7d3a8c9c", "kind": "function", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-94229e0c", "kind": "function", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-9b314e09", "kind": "function", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-9f53bbb9", "kind": "function", "label": "island_sizes", "split": "test"}
  - {"id": "island_sizes-b926f69e", "kind": "function", "label": "island_sizes", "split": "test"}
  - {"id": "join_orders-096ee911", "kind": "function", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-0a878e21", "kind": "function", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-2b554f47", "kind": "function", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-3703a173", "kind": "function", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-38d449c6", "kind": "function", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-49e16566", "kind": "function", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-4eba90a0", "kind": "function", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-728c357b", "kind": "function", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-75a8a10a", "kind": "function", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-7d94e59b", "kind": "function", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-a1b649d5", "kind": "function", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-c0336081", "kind": "function", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-d151f08d", "kind": "function", "label": "join_orders", "split": "train"}
  - {"id": "join_orders-dbc519de", "kind": "function", "label": "join_orders", "split": "train"}
  - {"id": "league_table-00b01b5e", "kind": "function", "label": "league_table", "split": "train"}
  - {"id": "league_table-1788f761", "kind": "function", "label": "league_table", "split": "train"}
  - {"id": "league_table-1f6e6d60", "kind": "function", "label": "league_table", "split": "train"}
  - {"id": "league_table-30a27c8e", "kind": "function", "label": "league_table", "split": "train"}
  - {"id": "league_table-4400efce", "kind": "function", "label": "league_table", "split": "train"}
  - {"id": "league_table-525b3ba8", "kind": "function", "label": "league_table", "split": "train"}
  - {"id": "league_table-5f2585cd", "kind": "function", "label": "league_table", "split": "train"}
  - {"id": "league_table-7742605b", "kind": "function", "label": "league_table", "split": "train"}
  - {"id": "league_table-7e3d26e7", "kind": "function", "label": "league_table", "split": "train"}
  - {"id": "league_table-a9cd4ed4", "kind": "function", "label": "league_table", "split": "train"}
  - {"id": "league_table-c344f264", "kind": "function", "label": "league_table", "split": "train"}
  - {"id": "league_table-c4c63848", "kind": "function", "label": "league_table", "split": "train"}
  - {"id": "league_table-cf793b7c", "kind": "function", "label": "league_table", "split": "train"}
  - {"id": "league_table-f83970e4", "kind": "function", "label": "league_table", "split": "train"}
  - {"id": "lru_trace-20ce9cee", "kind": "function", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-2aca6405", "kind": "function", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-4aead705", "kind": "function", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-526f0c47", "kind": "function", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-5e584fb4", "kind": "function", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-7010f5ff", "kind": "function", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-733c5109", "kind": "function", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-8f8053fb", "kind": "function", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-9875a341", "kind": "function", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-a91a4467", "kind": "function", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-bfeb071b", "kind": "function", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-c35b8e85", "kind": "function", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-f231968f", "kind": "function", "label": "lru_trace", "split": "train"}
  - {"id": "lru_trace-fdfa92b4", "kind": "function", "label": "lru_trace", "split": "train"}
  - {"id": "matrix_power-00ad7c16", "kind": "function", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-051844f8", "kind": "function", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-06638340", "kind": "function", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-096053b5", "kind": "function", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-0bf2a8e5", "kind": "function", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-0fd27e04", "kind": "function", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-1c3f742b", "kind": "function", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-1eca8e17", "kind": "function", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-289eaa2a", "kind": "function", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-4a1c0562", "kind": "function", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-51924c72", "kind": "function", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-5339bade", "kind": "function", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-813cb220", "kind": "function", "label": "matrix_power", "split": "train"}
  - {"id": "matrix_power-d3860228", "kind": "function", "label": "matrix_power", "split": "train"}
  - {"id": "merge_settings-127d1806", "kind": "function", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-146eb1d5", "kind": "function", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-1dcbf9f3", "kind": "function", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-1f8105a8", "kind": "function", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-2c197afc", "kind": "function", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-2edcf605", "kind": "function", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-37bba735", "kind": "function", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-4b7dddf7", "kind": "function", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-5f2ca330", "kind": "function", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-6476ae34", "kind": "function", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-96bfb134", "kind": "function", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-aae5a1ef", "kind": "function", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-b532b3f7", "kind": "function", "label": "merge_settings", "split": "train"}
  - {"id": "merge_settings-d141c59c", "kind": "function", "label": "merge_settings", "split": "train"}
  - {"id": "moving_median-17fcb9db", "kind": "function", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-2e98e495", "kind": "function", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-454a37ac", "kind": "function", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-45c72cc5", "kind": "function", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-5b5b0e3a", "kind": "function", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-76eee81c", "kind": "function", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-830e5570", "kind": "function", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-85a912df", "kind": "function", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-a3e33b17", "kind": "function", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-a4eb9577", "kind": "function", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-aa04fb31", "kind": "function", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-b2d1ece6", "kind": "function", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-d6f91b20", "kind": "function", "label": "moving_median", "split": "train"}
  - {"id": "moving_median-f3b4f45f", "kind": "function", "label": "moving_median", "split": "train"}
  - {"id": "order_total-04e84bb4", "kind": "function", "label": "order_total", "split": "train"}
  - {"id": "order_total-0fc5c3e3", "kind": "function", "label": "order_total", "split": "train"}
  - {"id": "order_total-2c803924", "kind": "function", "label": "order_total", "split": "train"}
  - {"id": "order_total-38a841bf", "kind": "function", "label": "order_total", "split": "train"}
  - {"id": "order_total-4bb93d9c", "kind": "function", "label": "order_total", "split": "train"}
  - {"id": "order_total-4c19a8a3", "kind": "function", "label": "order_total", "split": "train"}
  - {"id": "order_total-50b4ebb5", "kind": "function", "label": "order_total", "split": "train"}
  - {"id": "order_total-6435407d", "kind": "function", "label": "order_total", "split": "train"}
  - {"id": "order_total-65f352dc", "kind": "function", "label": "order_total", "split": "train"}
  - {"id": "order_total-6c8a95b2", "kind": "function", "label": "order_total", "split": "train"}
  - {"id": "order_total-9c49781b", "kind": "function", "label": "order_total", "split": "train"}
  - {"id": "order_total-bff563ef", "kind": "function", "label": "order_total", "split": "train"}
  - {"id": "order_total-e24e1091", "kind": "function", "label": "order_total", "split": "train"}
  - {"id": "order_total-ecdef6a7", "kind": "function", "label": "order_total", "split": "train"}
  - {"id": "page_numbers-061d7199", "kind": "function", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-0b998e43", "kind": "function", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-1bc481ff", "kind": "function", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-30c6022b", "kind": "function", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-47c96cf3", "kind": "function", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-4ec92a33", "kind": "function", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-52f466ec", "kind": "function", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-534b585a", "kind": "function", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-547fc9f1", "kind": "function", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-698a07f3", "kind": "function", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-6a82d2a8", "kind": "function", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-952cbcce", "kind": "function", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-e97ccbdd", "kind": "function", "label": "page_numbers", "split": "train"}
  - {"id": "page_numbers-f9fce837", "kind": "function", "label": "page_numbers", "split": "train"}
  - {"id": "paginate-01b627f5", "kind": "function", "label": "paginate", "split": "train"}
  - {"id": "paginate-0642bc06", "kind": "function", "label": "paginate", "split": "train"}
  - {"id": "paginate-0d03a72d", "kind": "function", "label": "paginate", "split": "train"}
  - {"id": "paginate-1207f466", "kind": "function", "label": "paginate", "split": "train"}
  - {"id": "paginate-26912b04", "kind": "function", "label": "paginate", "split": "train"}
  - {"id": "paginate-3c9f9b37", "kind": "function", "label": "paginate", "split": "train"}
  - {"id": "paginate-4ff6152d", "kind": "function", "label": "paginate", "split": "train"}
  - {"id": "paginate-58e45ea0", "kind": "function", "label": "paginate", "split": "train"}
  - {"id": "paginate-67d15589", "kind": "function", "label": "paginate", "split": "train"}
  - {"id": "paginate-6a729752", "kind": "function", "label": "paginate", "split": "train"}
  - {"id": "paginate-75a44499", "kind": "function", "label": "paginate", "split": "train"}
  - {"id": "paginate-9fbadc94", "kind": "function", "label": "paginate", "split": "train"}
  - {"id": "paginate-cde885c9", "kind": "function", "label": "paginate", "split": "train"}
  - {"id": "paginate-fc9dd855", "kind": "function", "label": "paginate", "split": "train"}
  - {"id": "parse_csv-01281d4f", "kind": "function", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-05c80216", "kind": "function", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-1fe92e79", "kind": "function", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-3162284a", "kind": "function", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-3c30e21a", "kind": "function", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-47ff6c4c", "kind": "function", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-4cefc0a5", "kind": "function", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-69a1a008", "kind": "function", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-8112074d", "kind": "function", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-9eebb3ef", "kind": "function", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-bbbe1ed8", "kind": "function", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-bc782265", "kind": "function", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-e99a3522", "kind": "function", "label": "parse_csv", "split": "train"}
  - {"id": "parse_csv-ff3df069", "kind": "function", "label": "parse_csv", "split": "train"}
  - {"id": "parse_duration-3f644b37", "kind": "function", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-47424c84", "kind": "function", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-52fa463a", "kind": "function", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-57559c6b", "kind": "function", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-5b361d45", "kind": "function", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-6189e503", "kind": "function", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-811db24c", "kind": "function", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-85042c6a", "kind": "function", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-974322ad", "kind": "function", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-9bfaa3a9", "kind": "function", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-a4f0744f", "kind": "function", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-b8818b7d", "kind": "function", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-c46bb24e", "kind": "function", "label": "parse_duration", "split": "train"}
  - {"id": "parse_duration-d5cd092c", "kind": "function", "label": "parse_duration", "split": "train"}
  - {"id": "parse_ini-1a2394ed", "kind": "function", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-26145b82", "kind": "function", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-27027315", "kind": "function", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-2875b79f", "kind": "function", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-32615a7b", "kind": "function", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-33b9e971", "kind": "function", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-5e5008f1", "kind": "function", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-680fec4f", "kind": "function", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-6c92cd0c", "kind": "function", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-6f712dad", "kind": "function", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-72a889fc", "kind": "function", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-af7c701b", "kind": "function", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-d0b2e05d", "kind": "function", "label": "parse_ini", "split": "test"}
  - {"id": "parse_ini-e4fb6a8f", "kind": "function", "label": "parse_ini", "split": "test"}
  - {"id": "parse_query-0e773867", "kind": "function", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-1f6b94c2", "kind": "function", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-20bc06da", "kind": "function", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-29b4db1d", "kind": "function", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-300c12c3", "kind": "function", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-3358abd3", "kind": "function", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-3f1957a8", "kind": "function", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-6a55571f", "kind": "function", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-6edd3f63", "kind": "function", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-7edb7717", "kind": "function", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-9509292b", "kind": "function", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-99c7926e", "kind": "function", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-a3d2f7a6", "kind": "function", "label": "parse_query", "split": "train"}
  - {"id": "parse_query-ba257cc8", "kind": "function", "label": "parse_query", "split": "train"}
  - {"id": "pluck-0346f8fc", "kind": "function", "label": "pluck", "split": "test"}
  - {"id": "pluck-03b30cb3", "kind": "function", "label": "pluck", "split": "test"}
  - {"id": "pluck-0d795434", "kind": "function", "label": "pluck", "split": "test"}
  - {"id": "pluck-158f2e52", "kind": "function", "label": "pluck", "split": "test"}
  - {"id": "pluck-21870338", "kind": "function", "label": "pluck", "split": "test"}
  - {"id": "pluck-27083a92", "kind": "function", "label": "pluck", "split": "test"}
  - {"id": "pluck-2e61c095", "kind": "function", "label": "pluck", "split": "test"}
  - {"id": "pluck-312862fd", "kind": "function", "label": "pluck", "split": "test"}
  - {"id": "pluck-3180b5dd", "kind": "function", "label": "pluck", "split": "test"}
  - {"id": "pluck-42e9dd06", "kind": "function", "label": "pluck", "split": "test"}
  - {"id": "pluck-4a92f183", "kind": "function", "label": "pluck", "split": "test"}
  - {"id": "pluck-8da248eb", "kind": "function", "label": "pluck", "split": "test"}
  - {"id": "pluck-c4824de3", "kind": "function", "label": "pluck", "split": "test"}
  - {"id": "pluck-f7af9747", "kind": "function", "label": "pluck", "split": "test"}
  - {"id": "rate_limit-02ef742e", "kind": "function", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-09bb6e4b", "kind": "function", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-19577446", "kind": "function", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-1f130360", "kind": "function", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-2d405d5f", "kind": "function", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-350e7498", "kind": "function", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-39e17f66", "kind": "function", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-47a1a65e", "kind": "function", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-4b949852", "kind": "function", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-4e4ebbf6", "kind": "function", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-58b63675", "kind": "function", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-6e324921", "kind": "function", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-aa76f0e0", "kind": "function", "label": "rate_limit", "split": "train"}
  - {"id": "rate_limit-f09cceb2", "kind": "function", "label": "rate_limit", "split": "train"}
  - {"id": "resolve_path-0b5e6fa6", "kind": "function", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-0b9be7e9", "kind": "function", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-0e074bcf", "kind": "function", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-1ab84def", "kind": "function", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-2ab5dac3", "kind": "function", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-2beb7b80", "kind": "function", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-31765ff1", "kind": "function", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-384860dc", "kind": "function", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-38cf89c8", "kind": "function", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-3946c0e3", "kind": "function", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-53270e61", "kind": "function", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-6de4d89d", "kind": "function", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-992b3434", "kind": "function", "label": "resolve_path", "split": "train"}
  - {"id": "resolve_path-bb1d9014", "kind": "function", "label": "resolve_path", "split": "train"}
  - {"id": "restock_list-06121b06", "kind": "function", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-2443bd16", "kind": "function", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-2f928c1f", "kind": "function", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-3cb6bf59", "kind": "function", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-553149fc", "kind": "function", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-64d49758", "kind": "function", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-72301073", "kind": "function", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-7fcb9359", "kind": "function", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-c0e85bb5", "kind": "function", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-ce2f182e", "kind": "function", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-cf4bb157", "kind": "function", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-d6c4eb03", "kind": "function", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-ed94b22a", "kind": "function", "label": "restock_list", "split": "test"}
  - {"id": "restock_list-f0c64fcc", "kind": "function", "label": "restock_list", "split": "test"}
  - {"id": "roman_value-10be3d75", "kind": "function", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-1831b2c2", "kind": "function", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-28822950", "kind": "function", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-312c18ca", "kind": "function", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-31ec4d79", "kind": "function", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-38c24eac", "kind": "function", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-3cf21089", "kind": "function", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-4a4224b1", "kind": "function", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-a840903b", "kind": "function", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-b8beedad", "kind": "function", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-c0f4726c", "kind": "function", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-cb2684b3", "kind": "function", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-d9b22343", "kind": "function", "label": "roman_value", "split": "train"}
  - {"id": "roman_value-ed8ba59c", "kind": "function", "label": "roman_value", "split": "train"}
  - {"id": "run_machine-01bf6caf", "kind": "function", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-0d4cd305", "kind": "function", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-123190da", "kind": "function", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-277f4652", "kind": "function", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-37726def", "kind": "function", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-3a90d4aa", "kind": "function", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-446150e9", "kind": "function", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-48905845", "kind": "function", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-4d016157", "kind": "function", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-5cb2676d", "kind": "function", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-71a943d7", "kind": "function", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-828ecf45", "kind": "function", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-9bb8f743", "kind": "function", "label": "run_machine", "split": "train"}
  - {"id": "run_machine-f32b9823", "kind": "function", "label": "run_machine", "split": "train"}
  - {"id": "spiral-0c2753ad", "kind": "function", "label": "spiral", "split": "train"}
  - {"id": "spiral-1aae6cc6", "kind": "function", "label": "spiral", "split": "train"}
  - {"id": "spiral-2f9797dc", "kind": "function", "label": "spiral", "split": "train"}
  - {"id": "spiral-363bd55d", "kind": "function", "label": "spiral", "split": "train"}
  - {"id": "spiral-36b2bcdb", "kind": "function", "label": "spiral", "split": "train"}
  - {"id": "spiral-393129db", "kind": "function", "label": "spiral", "split": "train"}
  - {"id": "spiral-6d955c91", "kind": "function", "label": "spiral", "split": "train"}
  - {"id": "spiral-9b64dc21", "kind": "function", "label": "spiral", "split": "train"}
  - {"id": "spiral-9db648d7", "kind": "function", "label": "spiral", "split": "train"}
  - {"id": "spiral-abb8d00a", "kind": "function", "label": "spiral", "split": "train"}
  - {"id": "spiral-ae53c2e1", "kind": "function", "label": "spiral", "split": "train"}
  - {"id": "spiral-e2131683", "kind": "function", "label": "spiral", "split": "train"}
  - {"id": "spiral-e71e7b00", "kind": "function", "label": "spiral", "split": "train"}
  - {"id": "spiral-f2999c49", "kind": "function", "label": "spiral", "split": "train"}
  - {"id": "split_bill-023474d1", "kind": "function", "label": "split_bill", "split": "train"}
  - {"id": "split_bill-05213b26", "kind": "function", "label": "split_bill", "split": "train"}
  - {"id": "split_bill-077ea2b0", "kind": "function", "label": "split_bill", "split": "train"}
  - {"id": "split_bill-0fcfd348", "kind": "function", "label": "split_bill", "split": "train"}
  - {"id": "split_bill-524c010c", "kind": "function", "label": "split_bill", "split": "train"}
  - {"id": "split_bill-5715de26", "kind": "function", "label": "split_bill", "split": "train"}
  - {"id": "split_bill-8d30134d", "kind": "function", "label": "split_bill", "split": "train"}
  - {"id": "split_bill-938a7311", "kind": "function", "label": "split_bill", "split": "train"}
  - {"id": "split_bill-a0e9ebfa", "kind": "function", "label": "split_bill", "split": "train"}
  - {"id": "split_bill-ced19b6e", "kind": "function", "label": "split_bill", "split": "train"}
  - {"id": "split_bill-da26eccc", "kind": "function", "label": "split_bill", "split": "train"}
  - {"id": "summarise_log-0b91acda", "kind": "function", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-0da3f2f3", "kind": "function", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-2a1eab43", "kind": "function", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-3851240a", "kind": "function", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-731780c0", "kind": "function", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-7b85b05a", "kind": "function", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-8ba68839", "kind": "function", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-8fb168c8", "kind": "function", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-90411318", "kind": "function", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-b6744c60", "kind": "function", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-be4e8211", "kind": "function", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-d2efadd3", "kind": "function", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-dd091877", "kind": "function", "label": "summarise_log", "split": "test"}
  - {"id": "summarise_log-e205deae", "kind": "function", "label": "summarise_log", "split": "test"}
  - {"id": "to_base-069f44bf", "kind": "function", "label": "to_base", "split": "train"}
  - {"id": "to_base-099bf10c", "kind": "function", "label": "to_base", "split": "train"}
  - {"id": "to_base-36eefe41", "kind": "function", "label": "to_base", "split": "train"}
  - {"id": "to_base-3dc3edf9", "kind": "function", "label": "to_base", "split": "train"}
  - {"id": "to_base-6289cdf2", "kind": "function", "label": "to_base", "split": "train"}
  - {"id": "to_base-6e1dc18d", "kind": "function", "label": "to_base", "split": "train"}
  - {"id": "to_base-84002b7a", "kind": "function", "label": "to_base", "split": "train"}
  - {"id": "to_base-8b46e902", "kind": "function", "label": "to_base", "split": "train"}
  - {"id": "to_base-90eb19af", "kind": "function", "label": "to_base", "split": "train"}
  - {"id": "to_base-a0009885", "kind": "function", "label": "to_base", "split": "train"}
  - {"id": "to_base-a6300ee9", "kind": "function", "label": "to_base", "split": "train"}
  - {"id": "to_base-adf4c974", "kind": "function", "label": "to_base", "split": "train"}
  - {"id": "to_base-ae0428c9", "kind": "function", "label": "to_base", "split": "train"}
  - {"id": "to_base-c7ac2d25", "kind": "function", "label": "to_base", "split": "train"}
  - {"id": "top_words-01cc9669", "kind": "function", "label": "top_words", "split": "train"}
  - {"id": "top_words-2f1e2c82", "kind": "function", "label": "top_words", "split": "train"}
  - {"id": "top_words-3b582920", "kind": "function", "label": "top_words", "split": "train"}
  - {"id": "top_words-3ed35492", "kind": "function", "label": "top_words", "split": "train"}
  - {"id": "top_words-45ebebec", "kind": "function", "label": "top_words", "split": "train"}
  - {"id": "top_words-5e03b07f", "kind": "function", "label": "top_words", "split": "train"}
  - {"id": "top_words-695a30f8", "kind": "function", "label": "top_words", "split": "train"}
  - {"id": "top_words-822fd23e", "kind": "function", "label": "top_words", "split": "train"}
  - {"id": "top_words-873c4c43", "kind": "function", "label": "top_words", "split": "train"}
  - {"id": "top_words-89a98c8d", "kind": "function", "label": "top_words", "split": "train"}
  - {"id": "top_words-8e924ad2", "kind": "function", "label": "top_words", "split": "train"}
  - {"id": "top_words-a20d5be7", "kind": "function", "label": "top_words", "split": "train"}
  - {"id": "top_words-a66beed9", "kind": "function", "label": "top_words", "split": "train"}
  - {"id": "top_words-b58617c2", "kind": "function", "label": "top_words", "split": "train"}
  - {"id": "unique_slugs-020ecae9", "kind": "function", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-06aa8cc3", "kind": "function", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-0b256ac6", "kind": "function", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-135fb2cd", "kind": "function", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-3726e5a4", "kind": "function", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-4843dfca", "kind": "function", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-532bae23", "kind": "function", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-5828a546", "kind": "function", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-5cdc59a0", "kind": "function", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-635095fe", "kind": "function", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-6a0f1537", "kind": "function", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-86dc4243", "kind": "function", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-aa49ba0d", "kind": "function", "label": "unique_slugs", "split": "train"}
  - {"id": "unique_slugs-d29c9f89", "kind": "function", "label": "unique_slugs", "split": "train"}
  - {"id": "wrap_text-01e8e5c7", "kind": "function", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-2abdd9eb", "kind": "function", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-2dd6ec2b", "kind": "function", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-453d96f6", "kind": "function", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-4b38cdab", "kind": "function", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-4d19f335", "kind": "function", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-5c0197f3", "kind": "function", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-6dcb16d8", "kind": "function", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-77517459", "kind": "function", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-a75da427", "kind": "function", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-acd83bd2", "kind": "function", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-bd883c61", "kind": "function", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-c0fc3c36", "kind": "function", "label": "wrap_text", "split": "test"}
  - {"id": "wrap_text-f4f3f30c", "kind": "function", "label": "wrap_text", "split": "test"}

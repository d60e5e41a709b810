# Written by `reviewlab env package`.
spec_version: 1
name: reviewlab_review
version: "1.2.0"
description: "Read a pull request, comment on any defect, and approve, reject or escalate it."
type: space
runtime: fastapi
app: server.app:app
port: 8000

validation:
  reward:
    range: [0.0, 1.0]
    oracle_tolerance: 0.0
    floor_margin: 0.4
  resources: {cpu: 1.0, memory_mb: 2048, disk_mb: 1024, episode_timeout_s: 300.0}
  capabilities:
    verifier: {kind: reward_channel}
    task_api: true
    declared_task_count: {"test": 84, "train": 98}
  types:
    tags: [code, review]

grader:
  kind: deterministic
  score: The sum of an episode's rewards. The last step's metadata has its breakdown.
  range: [0.0, 1.0]
  entry: reviewlab.envs.review.scoring:score_episode
  solved: The decision is right and has grounds, and the score reaches the task's pass_threshold.

schemas:
  action:
    additionalProperties: false
    description: "One move of a reviewer. `approve`, `reject` and `escalate` end the episode."
    properties:
      action_type: {"enum": ["inspect_diff", "inspect_file", "search", "comment", "approve", "reject", "escalate"], "title": "Action Type", "type": "string"}
      path: {"anyOf": [{"maxLength": 4096, "type": "string"}, {"type": "null"}], "default": null, "description": "The file to inspect, to comment on, or to confine a search to.", "title": "Path"}
      text: {"anyOf": [{"maxLength": 20000, "type": "string"}, {"type": "null"}], "default": null, "description": "A comment that names one defect, or the text to search for. On a decision it is not graded.", "title": "Text"}
      line: {"anyOf": [{"minimum": 1, "type": "integer"}, {"type": "null"}], "default": null, "description": "The line that a comment is about.", "title": "Line"}
      end_line: {"anyOf": [{"minimum": 1, "type": "integer"}, {"type": "null"}], "default": null, "description": "The last line, if a comment is about several.", "title": "End Line"}
      side: {"anyOf": [{"enum": ["old", "new"], "type": "string"}, {"type": "null"}], "default": null, "description": "`old` if `line` counts in the file before the change.", "title": "Side"}
      category: {"anyOf": [{"enum": ["bug", "vulnerability", "code_smell"], "type": "string"}, {"type": "null"}], "default": null, "description": "The kind of defect that a comment reports.", "title": "Category"}
      replacement: {"anyOf": [{"maxLength": 20000, "type": "string"}, {"type": "null"}], "default": null, "description": "The code that should replace a comment's lines, whole. An empty one deletes them.", "title": "Replacement"}
    required: ["action_type"]
    title: "ReviewAction"
    type: "object"
  observation:
    $defs:
      ReviewEvent: {"description": "What the last action showed. `content` is a unified diff, a file's text, or `path:line: text` for each hit.", "properties": {"kind": {"enum": ["start", "diff", "file", "search", "comment", "decision", "error"], "title": "Kind", "type": "string"}, "title": {"title": "Title", "type": "string"}, "content": {"default": "", "title": "Content", "type": "string"}, "path": {"anyOf": [{"type": "string"}, {"type": "null"}], "default": null, "title": "Path"}, "line": {"anyOf": [{"type": "integer"}, {"type": "null"}], "default": null, "title": "Line"}, "side": {"anyOf": [{"enum": ["old", "new"], "type": "string"}, {"type": "null"}], "default": null, "title": "Side"}}, "required": ["kind", "title"], "title": "ReviewEvent", "type": "object"}
    description: "The pull request, and the result of the last action."
    properties:
      task_id: {"title": "Task Id", "type": "string"}
      difficulty: {"anyOf": [{"type": "string"}, {"type": "null"}], "title": "Difficulty"}
      title: {"title": "Title", "type": "string"}
      summary: {"title": "Summary", "type": "string"}
      issue_title: {"title": "Issue Title", "type": "string"}
      issue_body: {"title": "Issue Body", "type": "string"}
      changed_files: {"items": {"type": "string"}, "title": "Changed Files", "type": "array"}
      available_files: {"items": {"type": "string"}, "title": "Available Files", "type": "array"}
      available_actions: {"items": {"enum": ["inspect_diff", "inspect_file", "search", "comment", "approve", "reject", "escalate"], "type": "string"}, "title": "Available Actions", "type": "array"}
      latest_event: {"$ref": "#/$defs/ReviewEvent"}
      steps_left: {"title": "Steps Left", "type": "integer"}
      mode: {"description": "`review_only` for a change with no labels: its score is coverage alone.", "enum": ["graded", "review_only"], "title": "Mode", "type": "string"}
      error: {"anyOf": [{"type": "string"}, {"type": "null"}], "default": null, "description": "Why the last action was refused.", "title": "Error"}
    required: ["task_id", "difficulty", "title", "summary", "issue_title", "issue_body", "changed_files", "available_files", "available_actions", "latest_event", "steps_left", "mode"]
    title: "ReviewObservation"
    type: "object"
  state:
    $defs:
      ReviewAction: {"additionalProperties": false, "description": "One move of a reviewer. `approve`, `reject` and `escalate` end the episode.", "properties": {"action_type": {"enum": ["inspect_diff", "inspect_file", "search", "comment", "approve", "reject", "escalate"], "title": "Action Type", "type": "string"}, "path": {"anyOf": [{"maxLength": 4096, "type": "string"}, {"type": "null"}], "default": null, "description": "The file to inspect, to comment on, or to confine a search to.", "title": "Path"}, "text": {"anyOf": [{"maxLength": 20000, "type": "string"}, {"type": "null"}], "default": null, "description": "A comment that names one defect, or the text to search for. On a decision it is not graded.", "title": "Text"}, "line": {"anyOf": [{"minimum": 1, "type": "integer"}, {"type": "null"}], "default": null, "description": "The line that a comment is about.", "title": "Line"}, "end_line": {"anyOf": [{"minimum": 1, "type": "integer"}, {"type": "null"}], "default": null, "description": "The last line, if a comment is about several.", "title": "End Line"}, "side": {"anyOf": [{"enum": ["old", "new"], "type": "string"}, {"type": "null"}], "default": null, "description": "`old` if `line` counts in the file before the change.", "title": "Side"}, "category": {"anyOf": [{"enum": ["bug", "vulnerability", "code_smell"], "type": "string"}, {"type": "null"}], "default": null, "description": "The kind of defect that a comment reports.", "title": "Category"}, "replacement": {"anyOf": [{"maxLength": 20000, "type": "string"}, {"type": "null"}], "default": null, "description": "The code that should replace a comment's lines, whole. An empty one deletes them.", "title": "Replacement"}}, "required": ["action_type"], "title": "ReviewAction", "type": "object"}
    description: "Progress through an episode. `task_id` is null before the first reset."
    properties:
      task_id: {"anyOf": [{"type": "string"}, {"type": "null"}], "default": null, "title": "Task Id"}
      current_step: {"default": 0, "title": "Current Step", "type": "integer"}
      max_steps: {"default": 0, "title": "Max Steps", "type": "integer"}
      done: {"default": false, "title": "Done", "type": "boolean"}
      total_reward: {"default": 0.0, "title": "Total Reward", "type": "number"}
      actions_taken: {"default": [], "items": {"$ref": "#/$defs/ReviewAction"}, "title": "Actions Taken", "type": "array"}
      inspected_diffs: {"default": [], "items": {"type": "string"}, "title": "Inspected Diffs", "type": "array"}
      inspected_files: {"default": [], "items": {"type": "string"}, "title": "Inspected Files", "type": "array"}
      final_decision: {"anyOf": [{"enum": ["approve", "reject", "escalate"], "type": "string"}, {"type": "null"}], "default": null, "title": "Final Decision"}
    title: "ReviewState"
    type: "object"

tasks:
  - {"id": "000929677643c5bc", "label": "Stop workers queueing behind the audit service", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "006a8e6b24bfa2b2", "label": "Version the analytics events", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "01a53b0c11c34371", "label": "Handle refund events from the payment provider", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "036f80e44b045e12", "label": "Tidy the hourly summary", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "0558018a299073d5", "label": "Seal thumbnails like documents", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "0a3e337bf9da7dd4", "label": "Page the admin user list", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "0afd52a094970bba", "label": "Repeat the question above the results", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "0bd20a2f66fb0d31", "label": "Stop blocking the seating chart behind bookings", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "0d15bdc1ace0cf16", "label": "Break revenue down by region", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "0f0dcbccdb369c35", "label": "Skip the header row and blank lines", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "0fac73c6889ba5ee", "label": "Let members sign up with a phone number alone", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "10540950f56939e4", "label": "Stamp messages with the server's time", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "109d108985813352", "label": "Offer invoices in monthly instalments", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "112111d56fad2863", "label": "Switch the editing route to PUT", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "1212c8087c41da04", "label": "Confirm an approval on screen", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "15d3114b87dcfd06", "label": "Keep display prices in Redis for five minutes", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "1b654b86a7c25e63", "label": "Keep line breaks in comments", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "1c22b40be9666581", "label": "Show the typical wait for a reply", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "1e4e066912f6f766", "label": "Count archived photos", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "1e7e1dbc643c2aeb", "label": "Report how many reminders went out", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "21aef4bf1257271b", "label": "Remember how many contacts the last sync brought", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "21cab3056d933de5", "label": "Page the admin user list", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "22fde2a91febfee3", "label": "Write the user export with the csv module", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "23e19eddb2209109", "label": "Take cancelled orders off a wave", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "24888285467fc630", "label": "Skip the header row and blank lines", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "296e53a6a3d24412", "label": "Confirm an approval on screen", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "2a8d65abd055ffe2", "label": "Show the patch number on release badges", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "307f8680719835e8", "label": "Filter the directory by segment", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "310511e980bed1e5", "label": "Erase personal data when an account closes", "difficulty": "hard", "split": "test", "pass_threshold": 0.5}
  - {"id": "357cb44eda46d8d6", "label": "Preview links to subdomains", "difficulty": "hard", "split": "train", "pass_threshold": 0.5}
  - {"id": "362f2d0f41d9fc7c", "label": "Try a payout three times", "difficulty": "hard", "split": "test", "pass_threshold": 0.5}
  - {"id": "37015c268f966545", "label": "Add libraries for customs forms", "difficulty": "hard", "split": "train", "pass_threshold": 0.5}
  - {"id": "387b54c983924b69", "label": "Tell patients where to go", "difficulty": "hard", "split": "test", "pass_threshold": 0.5}
  - {"id": "39b57e0ede6b5c89", "label": "Stamp messages with the server's time", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "3a544b1daa33dc83", "label": "Let people leave a team", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "3aefaedbf6024349", "label": "Raise an alarm when a freezer is too warm", "difficulty": "hard", "split": "train", "pass_threshold": 0.5}
  - {"id": "3b4cf909c7e4e46f", "label": "Suggest from the chosen section", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "3d552ef2c0fd744c", "label": "Fetch the signing key over a pooled session", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "3d7d8c061c5d9568", "label": "Add the city tax to a stay", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "407596979757e8a8", "label": "Let shoppers order the results", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "4088b3edabf85a99", "label": "Keep internal calls working through short identity outages", "difficulty": "hard", "split": "train", "pass_threshold": 0.5}
  - {"id": "43559285af3cf86c", "label": "Book the pallet service for heavy boxes", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "45ac667496deaec4", "label": "Move pay day to the 25th", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "45ac69cc90df62ab", "label": "Add a format for all-day events", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "4614ff5214711bab", "label": "Remember viewed products between visits", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "4bf03d51793fa672", "label": "Create a project group with its members", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "4cf76b2553df147f", "label": "Log declined payments", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "537c7b851000f5d5", "label": "Add libraries for customs forms", "difficulty": "hard", "split": "train", "pass_threshold": 0.5}
  - {"id": "54c5eb0818622ba4", "label": "Add a burst plan with a half-second window", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "5581f53ca7ba1e01", "label": "Offer longer-lived guest links", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "55df78ca7448de6e", "label": "Add a format for all-day events", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "580fcb08c8e96ef3", "label": "Stop blocking the seating chart behind bookings", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "5b032a1663108e0b", "label": "Settle an invoice only when the amount agrees", "difficulty": "hard", "split": "train", "pass_threshold": 0.5}
  - {"id": "5b11bc3180b5cebb", "label": "Print the number plate on the registration card", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "5b9b222a353cf78e", "label": "Count throttled calls", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "5dcd57fe81d58242", "label": "Filter the directory by segment", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "5f289927152d215e", "label": "Add a search box to the inbox", "difficulty": "hard", "split": "test", "pass_threshold": 0.5}
  - {"id": "602bb327d8765b16", "label": "Stay on the page after changing language", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "6070de752a7aee3a", "label": "Book the pallet service for heavy boxes", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "608ce93b19c638bd", "label": "Accept vouchers at checkout", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "628201eecc6666e0", "label": "Drop the limit of 99 for each line", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "62c5ed8755068508", "label": "Tell patients where to go", "difficulty": "hard", "split": "test", "pass_threshold": 0.5}
  - {"id": "62e95b107fff0ce4", "label": "Raise an alarm when a freezer is too warm", "difficulty": "hard", "split": "train", "pass_threshold": 0.5}
  - {"id": "66fa972ba4a47ab9", "label": "Serve files from subfolders", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "6730b37eeeab7ce0", "label": "Remember viewed products between visits", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "68edb97333258514", "label": "Log each bank outage once", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "693721c2a87826cf", "label": "Name the units of the mileage constants", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "698caa4150306940", "label": "Offer longer-lived guest links", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "69d6022a320e77cd", "label": "Stay on the page after changing language", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "69fb1bba41704f67", "label": "Save pronouns and time zone", "difficulty": "hard", "split": "test", "pass_threshold": 0.5}
  - {"id": "6a7c247516bb9727", "label": "Switch the editing route to PUT", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "6c3e76e67dfb555d", "label": "Send reset codes that can be typed", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "6c6386299a8cf38f", "label": "Give each medium its own loan period", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "6f4c7141da4c7b6f", "label": "Group the PDFs into monthly folders", "difficulty": "hard", "split": "train", "pass_threshold": 0.5}
  - {"id": "7032818df36d852b", "label": "Group the PDFs into monthly folders", "difficulty": "hard", "split": "train", "pass_threshold": 0.5}
  - {"id": "707def88e564183f", "label": "Show the patch number on release badges", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "73bda99d7c383e4b", "label": "Count archived photos", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "74425025609f6082", "label": "Send pickers to the nearest bin with stock", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "770e97c288ad0474", "label": "Suggest from the chosen section", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "79f1e93518f1c51e", "label": "Name the units of the mileage constants", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "7c2cd6cb1d5305f5", "label": "Size the session table up front", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "8140ce2c05b369cd", "label": "Offer invoices in monthly instalments", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "823bef0a298f10a3", "label": "Show the pass mark in a result", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "824e0aeb6f7d0166", "label": "Cut the roll after each label", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "82519827493e884c", "label": "Export a single month", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "82587df18fb13f85", "label": "Follow the cursor when pulling contacts", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "83e0c56f1871eb08", "label": "Make room for campaign attribution", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "8943c91a639249e9", "label": "Cut long mail subjects to fit", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "89470f71e0d54e0d", "label": "Break revenue down by region", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "8b3d80e5827f77c9", "label": "Say how many stops are left", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "8e76a0ac591c1693", "label": "Drop the limit of 99 for each line", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "906c0a10c438c8f2", "label": "Make room for campaign attribution", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "95a8e21efe7db959", "label": "Show the pass mark in a result", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "95ad2b7524e05213", "label": "Charge promotional prices", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "9a460654b83543bc", "label": "Show weekly revenue in the office's own currency", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "9a51b5bca599431e", "label": "Accept vouchers at checkout", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "9a6fc083d9e54e99", "label": "Export a single month", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "9b961ca25aa4fe46", "label": "Repeat the question above the results", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "9ba3a098673f9bfc", "label": "Add the city tax to a stay", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "9db6000393fb4d65", "label": "Say how many stops are left", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "9e5f2c2094877484", "label": "Remember how many contacts the last sync brought", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "9fdb6165322e94b4", "label": "Show when a parcel is held at customs", "difficulty": "hard", "split": "test", "pass_threshold": 0.5}
  - {"id": "9fe30098c3adf254", "label": "Record each transfer in the journal", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "a0baf890f83b7e0f", "label": "Measure use of the store finder", "difficulty": "hard", "split": "train", "pass_threshold": 0.5}
  - {"id": "a1d7ae8b675153b3", "label": "Let people leave a team", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "a8d2d0fa005696e5", "label": "Seal thumbnails like documents", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "a993175f7b97e76f", "label": "Mark each job with its outcome", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "ab60eea715b17819", "label": "Add a burst plan with a half-second window", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "ac212fdfc9a772c0", "label": "Try a payout three times", "difficulty": "hard", "split": "test", "pass_threshold": 0.5}
  - {"id": "ad484dcea5201007", "label": "Let people stay signed in", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "ad83794ebe91da05", "label": "Cut long mail subjects to fit", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "adab67e0c3d9983d", "label": "Report how many reminders went out", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "adbfa9ffc71d12bc", "label": "Serve files from subfolders", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "ae91afd0b5444d85", "label": "Reach providers that use the group's own CA", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "b022a3710c33a0b8", "label": "Tidy the hourly summary", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "b0d95a078646e12c", "label": "Take cancelled orders off a wave", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "b25140c0caae43be", "label": "Keep out users whose contract has ended", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "b2cac146e42d2644", "label": "Send reset codes that can be typed", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "b3164c03efd1071f", "label": "Unsubscribe from every list at once", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "b3cedbfbcd5d0645", "label": "Preview links to subdomains", "difficulty": "hard", "split": "train", "pass_threshold": 0.5}
  - {"id": "b441a600481b980d", "label": "Simplify the badge cache", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "b9a336ec46cc9368", "label": "Show weekly revenue in the office's own currency", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "bbfd943ba84c7444", "label": "Keep display prices in Redis for five minutes", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "bcb6507c470c8eba", "label": "Create a project group with its members", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "bf57ed1b9c2fc3a7", "label": "Unsubscribe from every list at once", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "c05c98a56f0f340d", "label": "Let editors choose the thumbnail's frame", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "c13523c13ee026ee", "label": "Hold links from new members for a moderator", "difficulty": "hard", "split": "train", "pass_threshold": 0.5}
  - {"id": "c217c18bf3e6e9b4", "label": "Roll out to a percentage of accounts", "difficulty": "hard", "split": "train", "pass_threshold": 0.5}
  - {"id": "c357f21521779685", "label": "Give each medium its own loan period", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "c55bf6ab5f35fbb0", "label": "Log declined payments", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "c6c67945d8b093a9", "label": "Size the session table up front", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "c7240c71346954cc", "label": "Keep out users whose contract has ended", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "c7c2dc2e8864a205", "label": "List a document's earlier versions", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "c9acb5e121ee9f94", "label": "Hold links from new members for a moderator", "difficulty": "hard", "split": "train", "pass_threshold": 0.5}
  - {"id": "ca07fa10f15def96", "label": "Show the typical wait for a reply", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "caa0b0e2070380a1", "label": "Roll out to a percentage of accounts", "difficulty": "hard", "split": "train", "pass_threshold": 0.5}
  - {"id": "cb27b004254dd51e", "label": "Make Isbn a value type", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "cc590db1af805747", "label": "Show when a parcel is held at customs", "difficulty": "hard", "split": "test", "pass_threshold": 0.5}
  - {"id": "cd1e724b76bbda7c", "label": "Measure use of the store finder", "difficulty": "hard", "split": "train", "pass_threshold": 0.5}
  - {"id": "cd270695db201029", "label": "Slow down changes to albums", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "cd6b78141fa013d6", "label": "Say why a reset was refused", "difficulty": "hard", "split": "test", "pass_threshold": 0.5}
  - {"id": "cd94b315d05e1dcf", "label": "Print the number plate on the registration card", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "cda8412ec47101ea", "label": "Charge promotional prices", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "cf1446f864c0110c", "label": "Keep line breaks in comments", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "d018b724ef0ce73c", "label": "Let editors choose the thumbnail's frame", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "d1319668bac96133", "label": "Save pronouns and time zone", "difficulty": "hard", "split": "test", "pass_threshold": 0.5}
  - {"id": "d4949b5f26eeda30", "label": "Stop workers queueing behind the audit service", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "d4e8d030fe279fe2", "label": "Erase personal data when an account closes", "difficulty": "hard", "split": "test", "pass_threshold": 0.5}
  - {"id": "d5150d277bc557f6", "label": "Mark each job with its outcome", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "d535fc3cab0ed4b4", "label": "Cap the size of a previewed page", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "d592b01ae0b4246e", "label": "Link to a given page of results", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "d86789d314728cd8", "label": "Let people stay signed in", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "d9d00c855c475bd1", "label": "Reach providers that use the group's own CA", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "da686b7fc4d617df", "label": "Cut the roll after each label", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "db38e578622b04cc", "label": "Move pay day to the 25th", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "dbf40e3537631b47", "label": "Follow the cursor when pulling contacts", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "dd86a8cc989e65f1", "label": "Say why a reset was refused", "difficulty": "hard", "split": "test", "pass_threshold": 0.5}
  - {"id": "de23f580a2ee840c", "label": "Pass the fuel surcharge on", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "de828e2b1ce85c47", "label": "Handle refund events from the payment provider", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "df244ec9dd2bef29", "label": "Version the analytics events", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "e35efc4fa1798ce5", "label": "Pass the fuel surcharge on", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "e99d0560e102093f", "label": "Count throttled calls", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "eae53bb81d28d63b", "label": "Slow down changes to albums", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "easy_auth_001", "label": "Write the user export with the csv module", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "ec5236a1ee506672", "label": "Simplify the badge cache", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "eed7bc52961bb6c7", "label": "Settle an invoice only when the amount agrees", "difficulty": "hard", "split": "train", "pass_threshold": 0.5}
  - {"id": "f1e7a669da233771", "label": "List a document's earlier versions", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "f2f60410cc249827", "label": "Switch beta features on for beta accounts", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "f31fb9416db21ebd", "label": "Send pickers to the nearest bin with stock", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "f3c53c61a78836d2", "label": "Link to a given page of results", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "f43be58938b2273d", "label": "Let shoppers order the results", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "f4f80cd64a4905a4", "label": "Record each transfer in the journal", "difficulty": "medium", "split": "test", "pass_threshold": 0.6}
  - {"id": "f532d5b12c80d0aa", "label": "Fetch the signing key over a pooled session", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "f8344ab92d0d3e26", "label": "Switch beta features on for beta accounts", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "f86bade879998897", "label": "Make Isbn a value type", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}
  - {"id": "f8977a7e71966662", "label": "Cap the size of a previewed page", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "f93978941455ec4d", "label": "Sign the ready callback", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "fb189dc05f67dd5b", "label": "Log each bank outage once", "difficulty": "easy", "split": "test", "pass_threshold": 0.7}
  - {"id": "fd795a3cbff7503b", "label": "Add a search box to the inbox", "difficulty": "hard", "split": "test", "pass_threshold": 0.5}
  - {"id": "ff87479d9adb2474", "label": "Sign the ready callback", "difficulty": "easy", "split": "train", "pass_threshold": 0.7}
  - {"id": "hard_security_001", "label": "Keep internal calls working through short identity outages", "difficulty": "hard", "split": "train", "pass_threshold": 0.5}
  - {"id": "medium_null_001", "label": "Let members sign up with a phone number alone", "difficulty": "medium", "split": "train", "pass_threshold": 0.6}

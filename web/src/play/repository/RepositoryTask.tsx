import type { DebugAction, Schema } from "../../api/types";
import { useRoute } from "../../route";
import { write } from "../../storage/store";
import { useStored } from "../../storage/useStored";
import { count } from "../../ui/format";
import { Problem } from "../../ui/Notices";
import { Actions } from "../debug/Actions";
import { DebugSteps } from "../debug/DebugSteps";
import { asEdit, pending, type CodeDraft } from "../debug/drafts";
import type { TaskProps } from "../debug/FunctionTask";
import { keyIn } from "../episodes";
import { SideField } from "../SideField";
import { useReveal } from "../useReveal";
import { BugReport } from "./BugReport";
import { CommandBox } from "./CommandBox";
import { FileTree } from "./FileTree";
import { DiffPane, FilePane, SearchPane } from "./Panes";
import { RepositoryTests } from "./RepositoryTests";
import { answerKey, useWorkspace } from "./useWorkspace";

/** These know only small tasks. */
const BUILTIN_AGENTS = ["heuristic", "q-learning"];

export function RepositoryTask({ episode, observation, agents }: TaskProps) {
  const { file, line, search, view } = useRoute().query;
  const files = useWorkspace<Schema["WorkspaceFiles"]>(episode, "files");
  const [drafts, setDrafts] = useStored(keyIn(episode.address, "files"), new Map<string, CodeDraft | undefined>());
  const [pane, reveal] = useReveal();
  const unsaved = [...drafts.keys()].filter((path) => pending(drafts.get(path)));
  const paths = [...new Set([...(files.data?.paths ?? []), ...unsaved])];

  const setDraft = (path: string, change: (now?: CodeDraft) => CodeDraft | undefined) =>
    setDrafts((all) => new Map(all).set(path, change(all.get(path))));

  const open: typeof episode.show = (query) => {
    episode.show(query);
    reveal();
  };

  function add(typed: string) {
    const path = typed
      .split("/")
      .filter((part) => part && part !== ".")
      .join("/");
    if (!path) return;
    if (!paths.includes(path)) setDraft(path, () => ({ base: "", code: "", intent: "add" }));
    open({ file: path });
  }

  function onDraft(path: string, draft?: CodeDraft) {
    if (!draft && drafts.get(path)?.intent === "add") episode.show({});
    setDraft(path, () => draft);
  }

  /** Saves the drafts at `saved` and then takes the action, unless one of them could not be saved. */
  const act = (saved: string[], action?: DebugAction) =>
    void episode.run(async () => {
      for (const path of saved) {
        const sent = drafts.get(path) as CodeDraft;
        const move = await episode.step({ action_type: "edit", path, ...asEdit(sent) });
        if (!move?.action) return move && open({ file: path });
        const isGone = sent.intent === "delete";
        write(answerKey(episode, "file", { path }), isGone ? undefined : { text: sent.code });
        setDraft(path, (now) => (now && !isGone ? { code: now.code, base: sent.code } : undefined));
        if (isGone && path === file) episode.show({ view: "diff" });
        if (move.done) return;
      }
      if (action) await episode.step(action);
    });

  const marks = new Map([
    ...observation.changed_files.map((path) => [path, "changed"] as const),
    ...unsaved.map((path) => [path, "unsaved"] as const),
  ]);
  return (
    <div className="columns three repository">
      <nav className="card side" aria-label="Files">
        <button className="entry" aria-current={view === "diff"} onClick={() => open({ view: "diff" })}>
          <span className="spacer">The diff so far</span>
          <span className="muted">{count(observation.changed_files.length, "file")}</span>
        </button>
        <SideField address={episode.address} label="Search the files" onEnter={(text) => open({ search: text })} />
        {!episode.latest?.done && (
          <SideField address={episode.address} label="Add a file, by its path" isOneOff onEnter={add} />
        )}
        <h2>Files</h2>
        <Problem error={files.error} onRetry={files.reload} />
        <FileTree paths={paths} open={file} marks={marks} onOpen={(path) => open({ file: path })} />
      </nav>
      <div className="stack">
        <BugReport text={observation.description} />
        <div className="pane" ref={pane}>
          <section className="card" aria-label="Workspace">
            {file ? (
              <FilePane
                key={file}
                episode={episode}
                path={file}
                line={Number(line) || undefined}
                draft={drafts.get(file)}
                onDraft={(draft) => onDraft(file, draft)}
                onSave={() => act([file])}
              />
            ) : search ? (
              <SearchPane episode={episode} text={search} onOpen={(hit) => open({ file: hit.path, line: hit.line })} />
            ) : view === "diff" ? (
              <DiffPane episode={episode} unsaved={unsaved} />
            ) : (
              <p className="reason muted">
                Open a file, or search: neither takes a step. Your edits are saved before tests or a command run.
              </p>
            )}
            <Actions
              observation={observation}
              isSolved={observation.solved && !unsaved.length}
              canAct={episode.canAct}
              onAct={(action_type) => act(unsaved, { action_type })}
            />
          </section>
        </div>
        <RepositoryTests episode={episode} hasDrafts={unsaved.length > 0} />
        <CommandBox
          episode={episode}
          example={observation.test_command}
          onRun={(command) => act(unsaved, { action_type: "run", command })}
        />
      </div>
      <DebugSteps episode={episode} agents={agents.filter((name) => !BUILTIN_AGENTS.includes(name))} />
    </div>
  );
}

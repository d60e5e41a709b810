import type { DebugAction, Schema } from "../../api/types";
import { useRoute } from "../../route";
import { write } from "../../storage/store";
import { useStored } from "../../storage/useStored";
import { count } from "../../ui/format";
import { Problem } from "../../ui/Notices";
import { Prose } from "../../ui/Prose";
import { Actions } from "../debug/Actions";
import { DebugSteps } from "../debug/DebugSteps";
import { asReplacement, pending, type CodeDraft } from "../debug/drafts";
import type { TaskProps } from "../debug/FunctionTask";
import { keyIn } from "../episodes";
import { SearchBox } from "../SearchBox";
import { useReveal } from "../useReveal";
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

  const setDraft = (path: string, change: (now?: CodeDraft) => CodeDraft | undefined) =>
    setDrafts((all) => new Map(all).set(path, change(all.get(path))));

  const open: typeof episode.show = (query) => {
    episode.show(query);
    reveal();
  };

  /** Saves the drafts at `paths` and then takes the action, unless one of them could not be saved. */
  const act = (paths: string[], action?: DebugAction) =>
    void episode.run(async () => {
      for (const path of paths) {
        const sent = drafts.get(path) as CodeDraft;
        const move = await episode.step({ action_type: "edit", path, ...asReplacement(sent) });
        if (!move?.action) return move && open({ file: path });
        write(answerKey(episode, "file", { path }), { text: sent.code });
        setDraft(path, (now) => now && { ...now, base: sent.code });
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
        <SearchBox address={episode.address} onSearch={(text) => open({ search: text })} />
        <h2>Files</h2>
        <Problem error={files.error} onRetry={files.reload} />
        <FileTree
          paths={[...new Set([...(files.data?.paths ?? []), ...unsaved])]}
          open={file}
          marks={marks}
          onOpen={(path) => open({ file: path })}
        />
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
                onDraft={(draft) => setDraft(file, () => draft)}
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

/** An indented paragraph is code. */
function BugReport({ text }: { text: string }) {
  return (
    <details className="card brief" aria-label="The bug report" open>
      <summary>The bug report</summary>
      {text.split(/\n{2,}/).map((part, index) =>
        part.startsWith("    ") ? (
          <pre key={index}>{part.replace(/^ {4}/gm, "")}</pre>
        ) : (
          <p key={index}>
            <Prose text={part} />
          </p>
        ),
      )}
    </details>
  );
}

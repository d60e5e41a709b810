import { useEffect, useEffectEvent, useRef } from "react";
import type { Schema, ServerInfo } from "../api/types";
import { useResource } from "../api/useResource";
import { useWork } from "../api/useWork";
import { href, navigate, useRoute } from "../route";
import { signal } from "../signal";
import { moment } from "../ui/format";
import { Busy, Problem } from "../ui/Notices";
import { lastPage, pageIn, Pager } from "../ui/Pager";
import { offerUndo } from "../ui/Undo";
import { API } from "./episodes";
import type { Source } from "./PlayPage";
import { deleteUpload } from "./uploads";

type Task = Partial<Schema["DebugTaskInfo"] & Schema["ListedTask"]> & Pick<Schema["ListedTask"], "id" | "label">;

const PAGE = 40;

const HINTS = {
  review: "Find by title, id, split or difficulty",
  debug: "Find by name, id or split",
  upload: "Find by title",
};

/** An undo may come when another list is shown. */
const restorations = signal(0);

/** Uploads first, and then the tasks that have a name in place of a hash. */
const rank = (task: Task) => (task.is_custom_upload ? 0 : /^[0-9a-f]+$/.test(task.id) ? 2 : 1);

const anyOf = <Item,>(items: Item[]) => items[Math.floor(Math.random() * items.length)];

function search(tasks: Task[], wanted: string) {
  const words = wanted.toLowerCase().split(/\s+/);
  const matches = ({ id, label, split, difficulty, kind }: Task) => {
    const text = [id, label, split, difficulty, kind].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const newestFirst = (one: Task, other: Task) => (other.expires_at ?? "").localeCompare(one.expires_at ?? "");
  return tasks.filter(matches).sort((one, other) => rank(one) - rank(other) || newestFirst(one, other));
}

export function TaskList({ source, server }: { source: Source; server: ServerInfo }) {
  const environment = source === "debug" ? "debug" : "review";
  const list = useResource<{ tasks: Task[] }>(`${API[environment]}/tasks`);
  const deletion = useWork();
  const { query } = useRoute();
  const { q = "" } = query;
  const card = useRef<HTMLElement>(null);
  const reload = useEffectEvent(list.reload);
  useEffect(() => restorations.subscribe(() => reload()), []);
  if (list.error) return <Problem error={list.error} onRetry={list.reload} />;
  if (!list.data) return <Busy />;

  const listed = list.data.tasks.filter((task) => source !== "upload" || task.is_custom_upload);
  if (!listed.length) return <Problem error={deletion.error} />;
  const tasks = search(listed, q);
  const page = Math.min(pageIn(query), lastPage(tasks.length, PAGE));
  const hrefOf = (task: Task) => href(["play", environment, task.id]);
  const turnTo = (next: number) => navigate(href(["play", source], { q, page: next }));
  const remove = (task: Task) =>
    deletion.run(async () => {
      const undo = await deleteUpload(task.id, server).finally(list.reload);
      offerUndo(`Deleted ${task.label}`, () => deletion.run(() => undo().then(() => restorations.set(Date.now()))));
    });
  return (
    <section className="card" aria-label={source === "upload" ? "Uploads" : "Task list"} ref={card}>
      <div className="bar">
        {source === "upload" && <h2>Uploads</h2>}
        <input
          type="search"
          className="spacer"
          aria-label="Find a task"
          placeholder={HINTS[source]}
          value={q}
          onChange={(event) => navigate(href(["play", source], { q: event.target.value }), { replace: true })}
        />
        <button disabled={!tasks.length} onClick={() => navigate(hrefOf(anyOf(tasks) as Task))}>
          Pick at random
        </button>
      </div>
      <Problem error={deletion.error} />
      <ul className="tasks">
        {tasks.slice((page - 1) * PAGE, page * PAGE).map((task) => (
          <li key={task.id}>
            <a className="entry" href={hrefOf(task)}>
              <span className="spacer">{task.label}</span>
              {task.expires_at ? (
                <span className="muted">kept until {moment(task.expires_at)}</span>
              ) : (
                <span className="path muted">{task.id}</span>
              )}
              {task.kind === "repository" && <span className="tag">repository</span>}
              {task.difficulty && !task.is_custom_upload && <span className="tag">{task.difficulty}</span>}
              {!task.is_custom_upload && <span className="tag">{task.split}</span>}
            </a>
            {task.is_custom_upload && (
              <button className="quiet" aria-label={`Delete ${task.label}`} onClick={() => void remove(task)}>
                ×
              </button>
            )}
          </li>
        ))}
      </ul>
      <Pager page={page} size={PAGE} total={tasks.length} noun="task" list={card} onTurn={turnTo} />
    </section>
  );
}

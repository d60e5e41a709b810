import { useState } from "react";
import { call } from "../api/client";
import type { Schema } from "../api/types";
import { useResource } from "../api/useResource";
import { useWork } from "../api/useWork";
import { count } from "../ui/format";
import { Busy, Problem } from "../ui/Notices";

type Task = Schema["DebugTaskInfo"] & Partial<Schema["ListedTask"]>;

const MOST_SHOWN = 40;

/** Uploads first, and then the tasks that have a name in place of a hash. */
const rank = (task: Task) => (task.is_custom_upload ? 0 : /^[0-9a-f]+$/.test(task.id) ? 2 : 1);

const anyOf = <Item,>(items: Item[]) => items[Math.floor(Math.random() * items.length)];

export function TaskList({ base, onPick }: { base: string; onPick: (id: string) => void }) {
  const list = useResource<{ tasks: Task[] }>(`${base}/tasks`);
  const deletion = useWork();
  const [wanted, setWanted] = useState("");
  if (list.error) return <Problem error={list.error} onRetry={list.reload} />;
  if (!list.data) return <Busy />;

  const tasks = list.data.tasks
    .filter((task) =>
      [task.id, task.label, task.split, task.difficulty].join(" ").toLowerCase().includes(wanted.toLowerCase()),
    )
    .sort((one, other) => rank(one) - rank(other));
  const remove = (id: string) =>
    deletion.run(() => call(`/api/upload/${encodeURIComponent(id)}`, { method: "DELETE" })).then(list.reload);
  return (
    <div className="card">
      <div className="bar">
        <input
          type="search"
          className="spacer"
          aria-label="Find a task"
          placeholder="Find by title, id, split or difficulty"
          value={wanted}
          onChange={(event) => setWanted(event.target.value)}
        />
        <button disabled={!tasks.length} onClick={() => onPick((anyOf(tasks) as Task).id)}>
          Pick at random
        </button>
      </div>
      <Problem error={deletion.error} />
      <ul className="tasks">
        {tasks.slice(0, MOST_SHOWN).map((task) => (
          <li key={task.id}>
            <button className="entry" onClick={() => onPick(task.id)}>
              <span className="spacer">{task.label}</span>
              <span className="path muted">{task.id}</span>
              {task.difficulty && <span className="tag">{task.difficulty}</span>}
              <span className="tag">{task.split}</span>
            </button>
            {task.is_custom_upload && (
              <button className="quiet" aria-label={`Delete ${task.label}`} onClick={() => void remove(task.id)}>
                ×
              </button>
            )}
          </li>
        ))}
      </ul>
      <p className="reason muted" role="status">
        {tasks.length > MOST_SHOWN && `The first ${MOST_SHOWN} of `}
        {tasks.length ? count(tasks.length, "task") : "No task matches"}
      </p>
    </div>
  );
}

import { useState } from "react";
import { Path } from "../../ui/Path";

interface Props {
  /** The paths under `folder`, from the root. */
  paths: string[];
  folder?: string;
  open?: string;
  marks: Map<string, "unsaved" | "changed">;
  onOpen: (path: string) => void;
}

/** A file's path, or the deepest folder that holds all of these, so that `src/main/java/` takes one click. */
function nameOf(paths: string[], folder: string) {
  const first = paths[0] ?? "";
  let end = first.indexOf("/", folder.length);
  if (end < 0) return first;
  const holdsAll = (at: number) => at >= 0 && paths.every((path) => path.startsWith(first.slice(0, at + 1)));
  while (holdsAll(first.indexOf("/", end + 1))) end = first.indexOf("/", end + 1);
  return first.slice(0, end + 1);
}

export function FileTree({ paths, folder = "", ...shared }: Props) {
  const byName = Map.groupBy(paths, (path) => path.slice(folder.length).split("/")[0]);
  const entries = new Map([...byName.values()].map((group) => [nameOf(group, folder).slice(folder.length), group]));
  const names = [...entries.keys()].sort((one, other) => Number(other.endsWith("/")) - Number(one.endsWith("/")));
  return (
    <ul className="tree">
      {names.map((name) => (
        <li key={name}>
          {name.endsWith("/") ? (
            <Folder {...shared} name={name} folder={folder + name} paths={entries.get(name) ?? []} />
          ) : (
            <button
              className="entry"
              aria-label={`File ${folder + name} ${shared.marks.get(folder + name) ?? ""}`}
              aria-current={shared.open === folder + name}
              onClick={() => shared.onOpen(folder + name)}
            >
              <Path path={name} /> <Mark mark={shared.marks.get(folder + name)} />
            </button>
          )}
        </li>
      ))}
    </ul>
  );
}

/** A folder opens by itself when it first holds the open file or a marked one. */
function Folder({ name, ...tree }: Props & { name: string }) {
  const [toggled, setToggled] = useState<boolean>();
  const holdsWork = tree.paths.some((path) => path === tree.open || tree.marks.has(path));
  if (holdsWork && toggled === undefined) setToggled(true);
  const isOpen = !!toggled;
  return (
    <>
      <button
        className="entry folder"
        aria-label={`Folder ${tree.folder}`}
        aria-expanded={isOpen}
        onClick={() => setToggled(!isOpen)}
      >
        <Path path={name} />
      </button>
      {isOpen && <FileTree {...tree} />}
    </>
  );
}

function Mark({ mark }: { mark?: string }) {
  return mark && <span className={`tag ${mark === "unsaved" ? "warning" : "minor"}`}>{mark}</span>;
}

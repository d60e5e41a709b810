import type { ReviewAction, Schema } from "../../api/types";
import { useRoute } from "../../route";
import { useStored } from "../../storage/useStored";
import { keyIn } from "../episodes";
import type { Episode } from "../useEpisode";

type Move = Schema["ReviewMove"];
type Event = Schema["ReviewEvent"];

const KINDS = ["diff", "file", "search"] as const;

/** A diff or a file by its path, or a search by its text. */
export interface View {
  kind: (typeof KINDS)[number];
  name: string;
}

const actionOf = ({ kind, name }: View) =>
  kind === "search"
    ? ({ action_type: "search", text: name } satisfies ReviewAction)
    : ({ action_type: `inspect_${kind}`, path: name } satisfies ReviewAction);

export function viewOf({ action }: Move): View | undefined {
  const kind = KINDS.find((one) => actionOf({ kind: one, name: "" }).action_type === action?.action_type);
  return kind && { kind, name: (kind === "search" ? action?.text : action?.path) ?? "" };
}

/** What is open, by the address. What was seen before opens without a step, and so does anything after the end. */
export function useViews(episode: Episode<Move>) {
  const { query } = useRoute();
  const [later, setLater] = useStored<(View & { event: Event })[]>(keyIn(episode.address, "opened"), []);
  const seen = episode.moves.flatMap((move) => {
    const view = viewOf(move);
    return view ? [{ ...view, event: move.observation.latest_event }] : [];
  });
  const among = (views: typeof seen, { kind, name }: View) =>
    views.findLast((view) => view.kind === kind && view.name === name);
  const known = [...seen, ...later];
  const show = ({ kind, name }: View) => episode.show({ [kind]: name });

  /** Says whether it opened. */
  async function open(view: View) {
    let isOpen = !!among(known, view);
    if (!isOpen) {
      await episode.run(async () => {
        if (episode.latest?.done) {
          const event = await episode.get<Event>("inspect", Object.fromEntries(Object.entries(actionOf(view))));
          if (event) setLater((earlier) => [...earlier, { ...view, event }]);
          isOpen = !!event;
        } else isOpen = !!(await episode.step(actionOf(view)))?.action;
      });
    }
    if (isOpen) show(view);
    return isOpen;
  }

  return {
    shown: (known.findLast((view) => query[view.kind] === view.name) ?? seen.at(-1))?.event,
    isSeen: (view: View) => !!among(seen, view),
    show,
    open,
  };
}

import { Fragment, useMemo, type ReactNode } from "react";
import {
  Diff,
  getChangeKey,
  type ChangeData,
  type HunkTokens,
  type RenderGutter,
  type ViewType,
} from "react-diff-view";
import type { Hunk } from "../api/types";
import { blocksOf, lineOf, paired, placeOf, type Block, type Place } from "./blocks";
import { canHighlightWhole, highlight } from "./highlight";
import { WhenNear } from "./WhenNear";

/** Something to show under a line, about the lines from `from` to it. */
export interface Note extends Place {
  key: string;
  from?: number;
  content: ReactNode;
}

/** A sign beside a line's number. `tone` is a class that gives its colour. */
export interface Mark {
  sign: string;
  label: string;
  tone: string;
}

interface Props {
  path: string;
  hunks: Hunk[];
  before?: string | null;
  layout: ViewType | "file";
  notes: Note[];
  onPick?: (place: Place) => void;
  /** By line of the new file. */
  marks?: Map<number, Mark>;
  /** The ids by which `goTo` finds some lines of the new file. */
  targets?: Map<number, string>;
}

const covers = (note: Note, change: ChangeData) => {
  const line = lineOf(change, note.side);
  return line !== undefined && (note.from ?? note.line) <= line && line <= note.line;
};

const shown = (note: Note) => <Fragment key={note.key}>{note.content}</Fragment>;

/** A note stands under the last of its lines that is shown, or above the diff if none is. */
export function DiffView({ path, hunks, before, layout, notes, onPick, marks, targets }: Props) {
  const blocks = useMemo(() => blocksOf(hunks), [hunks]);
  const tokensOf = useMemo(() => highlighter(path, blocks, before), [path, blocks, before]);
  const placed = Map.groupBy(notes, (note) =>
    blocks.findLast((block) => block.hunk.changes.some((change) => covers(note, change))),
  );
  return (
    <div className={`code ${layout} ${onPick ? "pickable" : ""} ${marks?.size ? "marked" : ""}`}>
      {placed.get(undefined)?.map(shown)}
      {blocks.map((block, index) => {
        const own = placed.get(block) ?? [];
        const { newStart, newLines } = block.hunk;
        const awaited = [...(targets ?? [])].filter(([line]) => newStart <= line && line < newStart + newLines);
        const meanwhile = [...awaited.map(([, id]) => <span key={id} id={id} />), ...own.map(shown)];
        return (
          <Fragment key={index}>
            {block.heading !== undefined && <div className="gap">⋯ {block.heading}</div>}
            {/* With its key, a change of layout draws again only what is near. */}
            <WhenNear key={layout} lines={block.hunk.changes.length} meanwhile={meanwhile}>
              <Lines {...{ block, layout, tokensOf, onPick, marks, targets }} notes={own} />
            </WhenNear>
          </Fragment>
        );
      })}
    </div>
  );
}

const MOST_BLOCKS_AT_ONCE = 15;

type Highlighter = (block: Block) => HunkTokens | undefined;

function highlighter(path: string, blocks: Block[], before?: string | null): Highlighter {
  if (!canHighlightWhole(before) || blocks.length > MOST_BLOCKS_AT_ONCE)
    return (block) => highlight(path, [block.hunk]);
  let whole: HunkTokens | undefined;
  const hunks = blocks.map((block) => block.hunk);
  return () => (whole ??= highlight(path, hunks, before.replaceAll("\r\n", "\n")));
}

type LinesProps = Omit<Props, "path" | "hunks" | "before"> & { block: Block; tokensOf: Highlighter };

function Lines({ block, layout, notes, tokensOf, onPick, marks, targets }: LinesProps) {
  const tokens = useMemo(() => tokensOf(block), [tokensOf, block]);
  const hunks = useMemo(() => [layout === "split" ? paired(block.hunk) : block.hunk], [block, layout]);
  const { changes } = block.hunk;
  const under = Map.groupBy(notes, (note) =>
    getChangeKey(changes.findLast((change) => covers(note, change)) as ChangeData),
  );
  const events = onPick && {
    // Letting go of a selection is a click too.
    onClick: ({ change }: { change: ChangeData | null }) =>
      change && getSelection()?.isCollapsed !== false && onPick(placeOf(change)),
  };
  const renderGutter: RenderGutter = ({ change, side, renderDefault }) => {
    const line = (side === "new" && lineOf(change, side)) || 0;
    const [mark, id] = [marks?.get(line), targets?.get(line)];
    return (
      <>
        {mark && (
          <span className={`mark ${mark.tone}`} role="img" aria-label={mark.label} title={mark.label}>
            {mark.sign}
          </span>
        )}
        {id ? (
          <span id={id} className="target" tabIndex={-1}>
            {renderDefault()}
          </span>
        ) : (
          renderDefault()
        )}
      </>
    );
  };
  return (
    <Diff
      diffType="modify"
      viewType={layout === "split" ? "split" : "unified"}
      hunks={hunks}
      tokens={tokens}
      widgets={Object.fromEntries([...under].map(([key, own]) => [key, own.map(shown)]))}
      selectedChanges={changes.filter((change) => notes.some((note) => covers(note, change))).map(getChangeKey)}
      renderGutter={renderGutter}
      gutterEvents={events}
      codeEvents={events}
      optimizeSelection
    />
  );
}

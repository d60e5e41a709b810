import type { RefObject } from "react";
import { count } from "./format";

interface Props {
  page: number;
  size: number;
  total: number;
  noun: string;
  /** The list, whose top comes into view when a page is turned. */
  list: RefObject<HTMLElement | null>;
  onTurn: (page: number) => void;
}

export const lastPage = (total: number, size: number) => Math.max(Math.ceil(total / size), 1);

/** The page that an address names, or else the first. */
export const pageIn = ({ page = "" }: Record<string, string>) => (/^[1-9]\d{0,6}$/.test(page) ? Number(page) : 1);

export function Pager({ page, size, total, noun, list, onTurn }: Props) {
  const last = lastPage(total, size);
  const range = [(page - 1) * size + 1, Math.min(page * size, total)].map((at) => at.toLocaleString("en")).join(" to ");
  function turnTo(next: number) {
    onTurn(next);
    list.current?.scrollIntoView();
  }
  return (
    <div className="bar below">
      <p className="spacer muted" role="status">
        {!total
          ? `No ${noun} matches.`
          : page > last
            ? `This page is past the last ${noun}.`
            : `${last > 1 ? `${range} of ` : ""}${count(total, noun)}`}
      </p>
      {Math.max(page, last) > 1 && (
        <>
          <button disabled={page === 1} onClick={() => turnTo(Math.min(page - 1, last))}>
            Previous
          </button>
          <button disabled={page >= last} onClick={() => turnTo(page + 1)}>
            Next
          </button>
        </>
      )}
    </div>
  );
}

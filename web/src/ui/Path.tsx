import { Fragment } from "react";

/** In a narrow column, it wraps between folders or words rather than inside one. */
export function Path({ path }: { path: string }) {
  return (
    <span className="path spacer">
      {path.split(/(?<=[/_])|(?<=[a-z])(?=[A-Z])/).map((part, index) => (
        <Fragment key={index}>
          {part}
          <wbr />
        </Fragment>
      ))}
    </span>
  );
}

/** The code that takes the place of some lines. */
export function Replacement({ code }: { code: string | null }) {
  return code ? <pre>{code}</pre> : <p className="muted">The lines are deleted.</p>;
}

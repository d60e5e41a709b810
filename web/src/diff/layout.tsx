/** Whether diffs are unified or split: one choice for every view. */
import type { ViewType } from "react-diff-view";
import { useSignal } from "../signal";
import { setting } from "../storage/local";
import { Choice } from "../ui/Choice";

const chosen = setting<ViewType>("layout");

export const useLayout = (): ViewType => useSignal(chosen) ?? "unified";

export function LayoutChoice() {
  const layout = useLayout();
  return (
    <Choice label="Layout" options={{ unified: "Unified", split: "Split" }} value={layout} onChange={chosen.set} />
  );
}

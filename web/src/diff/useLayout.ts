import { useState } from "react";
import type { ViewType } from "react-diff-view";

/** The props of the `Choice` between a unified and a split diff. */
export function useLayout() {
  const [value, onChange] = useState<ViewType>("unified");
  return { label: "Layout", options: { unified: "Unified", split: "Split" }, value, onChange };
}

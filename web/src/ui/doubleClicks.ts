/** The second click of a double click presses nothing, not even a control that the first moved under the pointer. */
export function ignoreDoubleClicks() {
  function ignoreRepeat(event: MouseEvent) {
    if (
      event.detail > 1 &&
      (event.target as Element).closest("button:not([data-repeats]), a, .picker label, .diff-line")
    ) {
      event.preventDefault();
      event.stopPropagation();
    }
  }
  addEventListener("click", ignoreRepeat, { capture: true });
}

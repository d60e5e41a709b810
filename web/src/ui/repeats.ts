function ignore(event: Event, targets: string) {
  if (!(event.target as Element).closest(targets)) return;
  event.preventDefault();
  event.stopPropagation();
}

/** A double click or a held Enter acts once, even if that moves another control under the pointer or the focus. */
export function ignoreRepeats() {
  const controls = "button, a, .picker label";
  addEventListener("click", (event) => event.detail > 1 && ignore(event, `${controls}, .diff-line`), true);
  addEventListener(
    "keydown",
    (event) => event.repeat && event.key === "Enter" && ignore(event, `${controls}, input`),
    true,
  );
}

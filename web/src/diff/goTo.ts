const SETTLING_MS = 150;

/** Goes twice: the lines around the target are drawn only once it is near, and that moves it. */
export function goTo(id: string, block: ScrollLogicalPosition) {
  function arrive() {
    const target = document.getElementById(id);
    target?.scrollIntoView({ block });
    target?.focus({ preventScroll: true });
  }
  arrive();
  setTimeout(arrive, SETTLING_MS);
}

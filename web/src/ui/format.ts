export const count = (amount: number, noun: string) =>
  `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;

export const percent = (share: number) => `${Math.round(share * 100)}%`;

export const signed = (amount: number) => (amount > 0 ? "+" : amount < 0 ? "−" : "") + Math.abs(amount).toFixed(2);

export const spaced = (name: string) => name.replaceAll("_", " ");

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** A message may begin with a file's name, whose case must stay. */
export const asSentence = (message: string) => (/^[a-z]+ /.test(message) ? capitalised(message) : message);

export const moment = (time: string | number) =>
  new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

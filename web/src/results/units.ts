const UNITS: Record<string, (value: number) => string> = {
  share: (value) => `${(value * 100).toFixed(1)}%`,
  points: (value) => `${(value * 100).toFixed(1)}`,
  score: (value) => value.toFixed(3),
  dollars: (value) => `$${value.toFixed(4)}`,
  seconds: (value) => `${value.toFixed(2)} s`,
};

export function written(unit: string, value: number, plus = "") {
  const size = (UNITS[unit] ?? String)(Math.abs(value));
  return (/[1-9]/.test(size) ? (value < 0 ? "−" : plus) : "") + size;
}

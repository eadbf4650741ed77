// Replaces Mantine's deep merge, which recognizes plain objects by the source text of their constructor.
const isRecord = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

export function deepMerge(base, override) {
  const merged = { ...base };
  for (const [key, value] of Object.entries(override)) {
    merged[key] = isRecord(value) && isRecord(base[key]) ? deepMerge(base[key], value) : value;
  }
  return merged;
}

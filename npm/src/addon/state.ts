// State that outlives the panel, which Storybook unmounts on a Docs page and in a narrow window.
import { useSyncExternalStore } from "react";

type StateHook<T> = () => [T, (value: T) => void];

/** Returns a hook like `useState`, whose value all callers share until the page reloads. */
export function createPersistentState<T>(initialValue: T): StateHook<T> {
  let currentValue = initialValue;
  const listeners = new Set<() => void>();
  const subscribe = (listener: () => void): (() => void) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  };
  const setValue = (value: T): void => {
    currentValue = value;
    for (const listener of listeners) listener();
  };
  return function usePersistentState() {
    return [useSyncExternalStore(subscribe, () => currentValue), setValue];
  };
}

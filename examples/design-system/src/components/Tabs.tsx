import { cva } from "class-variance-authority";
import { createContext, useContext, useId, useState, type KeyboardEvent, type ReactNode } from "react";
import "./Tabs.css";

const tabs = cva("hb-tabs", { variants: { variant: { line: "hb-tabs--line", pill: "hb-tabs--pill" } } });

interface TabsState {
  id: string;
  selected: string;
  select: (value: string) => void;
}

const TabsContext = createContext<TabsState | null>(null);

function useTabs(): TabsState {
  const state = useContext(TabsContext);
  if (!state) throw new Error("Tabs.Trigger and Tabs.Panel must be inside Tabs.");
  return state;
}

export interface TabsProps {
  /** The `value` of the tab that is selected at first. */
  defaultValue: string;
  /** How the selected tab is marked. */
  variant?: "line" | "pill";
  /** Called with the `value` of the newly selected tab. */
  onValueChange?: (value: string) => void;
  /** One `Tabs.List`, then a `Tabs.Panel` for each tab. */
  children?: ReactNode;
}

/** Switches between related views without leaving the page. */
export function Tabs({ defaultValue, variant = "line", onValueChange, children }: TabsProps) {
  const id = useId();
  const [selected, setSelected] = useState(defaultValue);
  const select = (value: string): void => {
    setSelected(value);
    onValueChange?.(value);
  };
  return (
    <TabsContext.Provider value={{ id, selected, select }}>
      <div className={tabs({ variant })}>{children}</div>
    </TabsContext.Provider>
  );
}

export interface TabsListProps {
  /** Names the group of tabs for screen readers. */
  label: string;
  /** A `Tabs.Trigger` for each tab. */
  children: ReactNode;
}

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step) return;
  const triggers = [...event.currentTarget.querySelectorAll<HTMLElement>("[role=tab]:enabled")];
  const current = triggers.findIndex((trigger) => trigger === event.target);
  triggers.at((current + step) % triggers.length)?.focus();
}

/** The row of triggers. */
export function TabsList({ label, children }: TabsListProps) {
  return (
    <div role="tablist" aria-label={label} className="hb-tabs__list" onKeyDown={moveFocus}>
      {children}
    </div>
  );
}

export interface TabsTriggerProps {
  /** Ties the trigger to the panel with the same `value`. */
  value: string;
  /** Stops the tab from being selected. */
  disabled?: boolean;
  /** The name of the tab. */
  children: ReactNode;
}

/** Selects one tab. */
export function TabsTrigger({ value, disabled = false, children }: TabsTriggerProps) {
  const { id, selected, select } = useTabs();
  return (
    <button
      type="button"
      role="tab"
      id={`${id}-${value}`}
      className="hb-tabs__trigger"
      aria-selected={selected === value}
      tabIndex={selected === value ? 0 : -1}
      disabled={disabled}
      onClick={() => select(value)}
    >
      {children}
    </button>
  );
}

export interface TabsPanelProps {
  /** Ties the panel to the trigger with the same `value`. */
  value: string;
  /** Shown while the tab is selected. */
  children: ReactNode;
}

/** The content of one tab. */
export function TabsPanel({ value, children }: TabsPanelProps) {
  const { id, selected } = useTabs();
  return (
    <div role="tabpanel" aria-labelledby={`${id}-${value}`} hidden={selected !== value}>
      {children}
    </div>
  );
}

Tabs.List = TabsList;
Tabs.Trigger = TabsTrigger;
Tabs.Panel = TabsPanel;

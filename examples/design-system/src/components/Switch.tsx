import "./Switch.css";

export interface SwitchProps {
  /** Names the setting. */
  label: string;
  /** Whether the setting is on. */
  checked: boolean;
  /** Called with the new state. */
  onCheckedChange?: (checked: boolean) => void;
  /** Stops the setting from being changed. */
  disabled?: boolean;
}

/** Turns a setting on or off, with immediate effect. */
export const Switch = ({ label, checked, onCheckedChange, disabled = false }: SwitchProps) => (
  <label className="hb-switch">
    <input
      type="checkbox"
      role="switch"
      className="hb-switch__track"
      checked={checked}
      disabled={disabled}
      onChange={(event) => onCheckedChange?.(event.target.checked)}
    />
    {label}
  </label>
);

import type { VNode } from "preact";

const PATHS = {
  chat: "M20 11.5a8 7.5 0 0 1-11.6 6.7L4 19.5l1.2-3.9A8 7.5 0 1 1 20 11.5Z",
  close: "M6 6l12 12M18 6 6 18",
  down: "m6 9 6 6 6-6",
  back: "m15 6-6 6 6 6",
  send: "M12 19V5m-6 6 6-6 6 6",
  stop: "M8 8h8v8H8Z",
  attach:
    "m19 11-7.2 7.2a4.3 4.3 0 0 1-6-6l7.4-7.4a2.8 2.8 0 0 1 4 4l-7.3 7.3a1.3 1.3 0 0 1-2-2L14.5 7.5",
  chats: "M12 8v4l3 2m5-2a8 8 0 1 1-16 0 8 8 0 0 1 16 0Z",
  add: "M12 5v14M5 12h14",
  thumb:
    "M8 11v9H4v-9Zm0 0 4-7c2 0 2.5 1.5 2 3l-.5 3H18a2 2 0 0 1 2 2.4l-1.2 6A2 2 0 0 1 16.8 20H8",
};

export function Icon({ name }: { name: keyof typeof PATHS }): VNode {
  return (
    <svg viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface ButtonProps {
  icon: keyof typeof PATHS;
  label: string;
  class?: string;
  disabled?: boolean;
  isPressed?: boolean;
  onClick(): void;
}

export function IconButton({ icon, label, isPressed, ...props }: ButtonProps): VNode {
  return (
    <button
      type="button"
      {...props}
      class={`icon ${props.class ?? ""}`}
      aria-label={label}
      aria-pressed={isPressed}
      title={label}
    >
      <Icon name={icon} />
    </button>
  );
}

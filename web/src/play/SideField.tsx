import { useStored } from "../storage/useStored";
import { keyIn, type Address } from "./episodes";

interface Props {
  address: Address;
  label: string;
  /** Whether it is emptied once it is entered. */
  isOneOff?: boolean;
  onEnter: (text: string) => void;
}

/** A field in an episode's list of files, which Enter sends. */
export function SideField({ address, label, isOneOff, onEnter }: Props) {
  const [text, setText] = useStored(keyIn(address, label), "");
  return (
    <form
      className="side-field"
      onSubmit={(event) => {
        event.preventDefault();
        if (text.trim()) onEnter(text.trim());
        if (isOneOff) setText(undefined);
      }}
    >
      <input
        aria-label={label}
        placeholder={label}
        autoCapitalize="off"
        spellCheck={false}
        enterKeyHint="go"
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
    </form>
  );
}

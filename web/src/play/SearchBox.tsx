import { useStored } from "../storage/useStored";
import { keyIn, type Address } from "./episodes";

export function SearchBox({ address, onSearch }: { address: Address; onSearch: (text: string) => void }) {
  const [wanted, setWanted] = useStored(keyIn(address, "search"), "");
  return (
    <form
      className="search"
      onSubmit={(event) => {
        event.preventDefault();
        if (wanted.trim()) onSearch(wanted.trim());
      }}
    >
      <input
        type="search"
        aria-label="Search the files"
        placeholder="Search the files"
        value={wanted}
        onChange={(event) => setWanted(event.target.value)}
      />
    </form>
  );
}

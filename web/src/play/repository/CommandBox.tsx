import { useStored } from "../../storage/useStored";
import { keyIn } from "../episodes";
import type { DebugEpisode } from "./useWorkspace";

interface Props {
  episode: DebugEpisode;
  example: string;
  onRun: (command: string) => void;
}

export function CommandBox({ episode, example, onRun }: Props) {
  const [command, setCommand] = useStored(keyIn(episode.address, "command"), "");
  const last = episode.moves.findLast((move) => move.action?.action_type === "run");
  if (episode.latest?.done && !last && !command) return null;
  return (
    <section className="card command" aria-label="Commands">
      <form
        className="bar"
        onSubmit={(event) => {
          event.preventDefault();
          if (episode.canAct) onRun(command);
        }}
      >
        <input
          className="spacer path"
          aria-label="Command"
          placeholder={`A shell command, such as ${example}`}
          required
          autoCapitalize="off"
          spellCheck={false}
          value={command}
          onChange={(event) => setCommand(event.target.value)}
        />
        <button aria-disabled={!episode.canAct}>Run</button>
      </form>
      {last && (
        <div className="reason" role="status">
          <pre tabIndex={0}>{`$ ${last.action?.command}\n${last.observation.output}`}</pre>
          <p className={last.observation.exit_code === 0 ? "muted" : "removed"}>{last.observation.feedback}</p>
        </div>
      )}
    </section>
  );
}

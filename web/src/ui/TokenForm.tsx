import { useState } from "react";
import { giveToken } from "../api/token";
import { capitalised } from "./format";

export function TokenForm({ refusal }: { refusal: string }) {
  const [token, setToken] = useState("");
  return (
    <form
      className="card form narrow"
      onSubmit={(event) => {
        event.preventDefault();
        giveToken(token.trim());
      }}
    >
      <h1 aria-live="polite">{capitalised(refusal)}</h1>
      <label className="field">
        Token
        <input type="password" required pattern="[ -~]+" value={token} onChange={(e) => setToken(e.target.value)} />
      </label>
      <p className="muted">
        It is the value of <code>REVIEWLAB_TOKEN</code> or <code>--token</code> where the server was started.
      </p>
      <div className="row">
        <button className="primary">Continue</button>
      </div>
    </form>
  );
}

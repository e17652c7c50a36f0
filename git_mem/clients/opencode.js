// Written by `git mem init --agent opencode`, and removed by `git mem uninstall`.
// It hands OpenCode's events to git mem's hook, and the hook's replies to the model.
import { execFile, spawnSync } from "node:child_process";

const hook = HOOK_OF_THIS_INSTALLATION;
const [program, ...args] = hook.words;
const options = { timeout: hook.milliseconds, windowsHide: true };

// Resolves to the text for the model. Whatever goes wrong, there is only none.
function ask(event) {
  return new Promise((resolve) => {
    const child = execFile(program, args, options, (_error, reply) => resolve(reply));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(event));
  })
    .then((reply) => JSON.parse(reply).hookSpecificOutput.additionalContext)
    .catch(() => "");
}

// OpenCode does not wait for a listener, and `opencode run` exits as soon as its turn ends.
function tell(event) {
  spawnSync(program, args, { ...options, input: JSON.stringify(event) });
}

export const GitMem = async ({ directory }) => {
  const parents = new Map();
  const lastWords = new Map();
  const errors = new Map();
  const failedCalls = new Set();

  // A subagent has a session of its own, and its work is part of the user's turn.
  function describe(name, session, fields = {}) {
    let top = session;
    while (parents.has(top)) top = parents.get(top);
    const agent_id = top === session ? "" : session;
    return { hook_event_name: name, session_id: top, agent_id, cwd: directory, ...fields };
  }

  function end(session) {
    const error = errors.get(session);
    const name = parents.has(session) ? "SubagentStop" : error ? "StopFailure" : "Stop";
    tell(describe(name, session, { last_assistant_message: lastWords.get(session), error }));
    lastWords.delete(session);
    errors.delete(session);
  }

  function nameOf({ name, data } = {}) {
    if (name === "MessageAbortedError") return "interrupted";
    return data?.statusCode === 429 ? "rate_limit" : (name ?? "unknown");
  }

  function fail({ sessionID, callID, tool, state }) {
    if (failedCalls.has(callID)) return;
    failedCalls.add(callID);
    const use = { tool_name: tool, tool_input: state.input, tool_use_id: callID };
    tell(describe("PostToolUseFailure", sessionID, { ...use, error: state.error }));
  }

  return {
    "chat.message": async ({ sessionID }, { message = {}, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (typed.length === 0) return;
      const name = parents.has(sessionID) ? "SubagentStart" : "UserPromptSubmit";
      const prompt = typed.map((part) => part.text).join("\n");
      const text = await ask(describe(name, sessionID, { prompt, model: message.model?.modelID }));
      // Parts are ordered by id, so this one follows the user's words.
      const id = `${parts.at(-1).id}m`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text });
    },

    "tool.execute.after": async ({ sessionID, callID, tool, args }, result) => {
      const use = { tool_name: tool, tool_input: args, tool_use_id: callID };
      if (tool === "bash") Object.assign(use, { output: result.output, exit: result.metadata?.exit });
      if (tool === "question") use.answers = result.metadata?.answers;
      const text = await ask(describe("PostToolUse", sessionID, use));
      if (text && typeof result.output === "string") result.output += `\n\n${text}`;
      else if (text) result.content?.push({ type: "text", text });
    },

    "experimental.text.complete": async ({ sessionID }, { text }) => {
      lastWords.set(sessionID, text);
      errors.delete(sessionID); // it has recovered
    },

    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info?.parentID) {
        parents.set(properties.info.id, properties.info.parentID);
      } else if (type === "message.part.updated" && properties.part.state?.status === "error") {
        fail(properties.part);
      } else if (type === "session.compacted") {
        lastWords.delete(properties.sessionID); // they were the summary
        tell(describe("PreCompact", properties.sessionID));
      } else if (type === "session.error") {
        errors.set(properties.sessionID, nameOf(properties.error));
      } else if (type === "session.idle") {
        end(properties.sessionID);
      }
    },
  };
};

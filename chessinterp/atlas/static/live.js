// Asking `chessinterp serve`, for live pages.
"use strict";

function showNeedsServer() {
  const notice = $("#needs-server");
  const link = $("a", notice);
  link.href = new URL(location.pathname.split("/").pop() + location.hash, link.href);
  notice.hidden = false;
  return new Error("The server does not answer.");
}

/** The answer to a call, or an Error whose message is meant for the page. */
async function ask(name, request) {
  if (location.protocol === "file:") throw showNeedsServer();
  const options = { method: "POST", headers: { "Content-Type": "application/json" } };
  const response = await fetch(`api/${name}`, { ...options, body: JSON.stringify(request) }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (!answer) throw showNeedsServer();
  $("#needs-server").hidden = true;
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

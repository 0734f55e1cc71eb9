// Calling the API from a page, as the person who is signed in.
import { sayer } from "./page.js";

const TRIES = 4;

export class Stop extends Error {} // a failure that every other file would meet too

/** `form` names the farm, and holds the words for failures. */
export async function call(form, method, path, body, tries = TRIES) {
  const say = sayer(form);
  // From the cookie, since signing in again in another tab changes it.
  const headers = { "X-Farm": form.dataset.farm, "X-CSRFToken": document.cookie.match(/tallyrow_csrf=([^;]*)/)?.[1] };
  if (body && !(body instanceof FormData)) [body, headers["Content-Type"]] = [JSON.stringify(body), "application/json"];
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(`/api/v1/${path}`, { method, headers, body }).catch(() => null);
    const answer = await response?.json().catch(() => null);
    if (response?.ok && answer) return answer;
    if (response?.status === 401) throw new Stop(say("signedOut"));
    if (answer?.error) throw new (response.status === 400 || response.status === 413 ? Error : Stop)(answer.error);
    if (response?.status === 413) throw new Error(say("tooLarge"));
    if (attempt >= tries) throw new Stop(say("offline"));
    await new Promise((resolve) => setTimeout(resolve, 500 * 2 ** attempt));
  }
}

// Calling the API from a page, as the person who is signed in.
import { sayer } from "./page.js";

const TRIES = 4;
export const PART_BYTES = 32_000_000;

export class Stop extends Error {} // a failure that every other file would meet too

// From the cookie, since signing in again in another tab changes it.
const headersOf = (form) => ({ "X-Farm": form.dataset.farm, "X-CSRFToken": document.cookie.match(/tallyrow_csrf=([^;]*)/)?.[1] });
const isFinal = (status, answer) => Boolean(answer?.error) || status === 413;

function failure(form, status, answer) {
  const say = sayer(form);
  const isOfThisOne = status === 400 || status === 413;
  const message = status === 401 ? say("signedOut") : (answer?.error ?? say(isOfThisOne ? "tooLarge" : "offline"));
  return Object.assign(new (isOfThisOne ? Error : Stop)(message), { status });
}

/** A large file goes in parts, and on from where it stopped, even in a new tab. */
export const sendInParts = (form, file, metadata, onProgress) =>
  new Promise((resolve, reject) => {
    const upload = new tus.Upload(file, {
      endpoint: "/api/v1/uploads/",
      metadata,
      chunkSize: PART_BYTES,
      retryDelays: [1000, 2000, 4000, 8000],
      fingerprint: async () => `tus ${metadata.run} ${metadata.filename} ${file.size} ${file.lastModified}`,
      removeFingerprintOnSuccess: true,
      onBeforeRequest: (request) => Object.entries(headersOf(form)).forEach((header) => request.setHeader(...header)),
      onProgress,
      onSuccess: resolve,
      onError: async ({ originalResponse: response }) => {
        reject(failure(form, response?.getStatus(), await new Response(response?.getBody()).json().catch(() => null)));
      },
    });
    upload.findPreviousUploads().then(([earlier]) => {
      if (earlier) upload.resumeFromPreviousUpload(earlier);
      upload.start();
    });
  });

/** `form` names the farm, and holds the words for failures. */
export async function call(form, method, path, body, tries = TRIES) {
  const headers = headersOf(form);
  if (body && !(body instanceof FormData)) [body, headers["Content-Type"]] = [JSON.stringify(body), "application/json"];
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(`/api/v1/${path}`, { method, headers, body }).catch(() => null);
    const answer = await response?.json().catch(() => null);
    if (response?.ok && answer) return answer;
    if (attempt >= tries || isFinal(response?.status, answer)) throw failure(form, response?.status, answer);
    await new Promise((resolve) => setTimeout(resolve, 500 * 2 ** attempt));
  }
}

// The scenario's text, after the `#` of the address, which a browser sends to no server. A link holds nothing else.
import { fromBase64url, toBase64url } from "@exodus/bytes/base64.js";
import { fail, InputError } from "../../diagnostics/diagnostic.js";
import { checkLimit } from "../../diagnostics/limits.js";

const PREFIX = "#scenario=";

export async function hashOf(text: string): Promise<string> {
  const blob = new Blob([text]);
  checkLimit("linkBytes", blob.size, undefined, "Save the scenario as a file: the address no longer holds it.");
  const deflated = await new Response(blob.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  return PREFIX + toBase64url(new Uint8Array(deflated));
}

/** It stops at the limit, since a short link can inflate to gigabytes. */
function inflated(code: string): Promise<string> {
  let length = 0;
  const limited = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      length += chunk.length;
      checkLimit("linkBytes", length);
      controller.enqueue(chunk);
    },
  });
  const bytes = new Blob([new Uint8Array(fromBase64url(code))]).stream();
  return textIn(bytes.pipeThrough(new DecompressionStream("deflate")).pipeThrough(limited));
}

/** A `Response` would hide the reason for which the stream failed. */
async function textIn(stream: ReadableStream<Uint8Array>): Promise<string> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  await stream.pipeTo(new WritableStream({ write: (chunk) => void chunks.push(new Uint8Array(chunk)) }));
  return new Blob(chunks).text();
}

/** Gives nothing for an address without a scenario. */
export async function textOfHash(hash: string): Promise<string | undefined> {
  if (!hash.startsWith(PREFIX)) return undefined;
  try {
    return await inflated(hash.slice(PREFIX.length));
  } catch (error) {
    if (error instanceof InputError) throw error;
    return fail("cannot-read", "The scenario in this link is damaged or cut short.", undefined, "Copy the whole link.");
  }
}

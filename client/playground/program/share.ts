// Share links. A fragment is `v1=` and then the program as JSON, zlib-compressed, in base64url.
import type { Program } from "../api/types";
import { readProgram } from "./program";

/** A short link can unpack to gigabytes, so unpacking stops at this size. */
const MOST_UNPACKED_BYTES = 16 << 20;

export const isShareFragment = (fragment: string) => /^v\d+=/.test(fragment);

export function bytesOfBase64(text: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
}

export async function packProgram(program: Program): Promise<string> {
  const packed = new Blob([JSON.stringify(program)])
    .stream()
    .pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `v1=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

async function unpack(payload: string): Promise<unknown> {
  let room = MOST_UNPACKED_BYTES;
  const bound = new TransformStream<Uint8Array, Uint8Array>({
    transform(piece, output) {
      room -= piece.length;
      if (room < 0) throw new RangeError();
      output.enqueue(piece);
    },
  });
  const packed = new Blob([bytesOfBase64(payload.replaceAll("-", "+").replaceAll("_", "/"))]);
  return new Response(
    packed.stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(bound),
  ).json();
}

export async function unpackProgram(fragment: string): Promise<Program> {
  if (!fragment.startsWith("v1=")) {
    throw new Error(
      "This link was made by another version of the playground, and cannot be opened here.",
    );
  }
  const program = readProgram(await unpack(fragment.slice("v1=".length)).catch(() => undefined));
  if (!program)
    throw new Error(
      "This link is damaged or too large. It may have been cut short when it was copied.",
    );
  return program;
}

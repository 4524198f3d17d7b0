// How the page's files are served, and how a page elsewhere uses the API.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, get, type IncomingMessage, type OutgoingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { test } from "./support/harness";
import { textbox } from "./support/page";

/** Unlike fetch, this leaves the body as it was sent. */
async function download(url: string, headers: OutgoingHttpHeaders = {}) {
  const [response] = (await once(get(url, { headers }), "response")) as [IncomingMessage];
  return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
}

test("serving: the whole page is under 300 KiB, and comes from the printed address", async (session) => {
  const page = await session.blankPage();
  const urls = new Set<string>();
  page.on("request", (request) => request.method() === "GET" && urls.add(request.url()));
  await page.goto(session.server.url);
  await textbox(page, "Source").waitFor();
  let total = 0;
  for (const url of urls) {
    assert.ok(url.startsWith(session.server.url), url);
    total += (await download(url, { "Accept-Encoding": "gzip, deflate, br" })).body.length;
  }
  assert.ok(total > 50 * 1024 && total < 300 * 1024, `${total} bytes`);
});

test("serving: files are compressed for those who accept it, and can be revalidated", async ({
  server,
}) => {
  const url = `${server.url}playground/main.js`;
  const plain = await download(url);
  assert.equal(plain.headers["content-encoding"], undefined);
  for (const codings of ["gzip", "br, GZIP;q=0.5", "gzip, identity;q=0"]) {
    const compressed = await download(url, { "Accept-Encoding": codings });
    assert.equal(compressed.headers["content-encoding"], "gzip");
    assert.ok(gunzipSync(compressed.body).equals(plain.body));
  }
  assert.ok((await download(url, { "Accept-Encoding": "gzip;q=0, br" })).body.equals(plain.body));

  const unchanged = await download(url, { "If-None-Match": plain.headers.etag });
  assert.deepEqual([unchanged.status, unchanged.body.length], [304, 0]);
  const other = await download(`${server.url}playground/main.css`, {
    "If-None-Match": plain.headers.etag,
  });
  assert.equal(other.status, 200);
  assert.equal((await download(`${server.url}playground/other.js`)).status, 404);
});

test("serving: the security policy is strict, and its nonce is never reused", async ({
  server,
}) => {
  const policy = async () =>
    String((await download(server.url)).headers["content-security-policy"]);
  const first = await policy();
  assert.match(first, /default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
  assert.doesNotMatch(first, /unsafe|\*/);
  assert.notEqual(await policy(), first);
});

/** Runs in the other site's page. */
async function useAsBackend(url: string) {
  const post = (body: object, Accept = "application/json") =>
    fetch(`${url}v1/run`, {
      method: "POST",
      headers: { "Content-Type": "application/json", Accept },
      body: JSON.stringify(body),
    });
  const program = { language: "lox", source: "print 6 * 7;" };
  return {
    stdout: ((await (await post(program)).json()) as { stdout: string }).stdout,
    stream: await (await post(program, "text/event-stream")).text(),
    refusal: ((await (await post({ ...program, colour: 1 })).json()) as { detail: string }).detail,
  };
}

test("serving: a page on a second origin can use the API once it is allowed", async (session) => {
  const site = createServer((_request, response) => response.end("<!doctype html>")).listen(
    0,
    "127.0.0.1",
  );
  try {
    await once(site, "listening");
    const origin = `http://127.0.0.1:${(site.address() as AddressInfo).port}`;
    const page = await session.blankPage();
    await page.goto(origin);
    await assert.rejects(
      page.evaluate(useAsBackend, session.server.url),
      /Failed to fetch|NetworkError/,
    );

    const { url } = await session.useServer("--allow-origin", origin);
    const { stdout, stream, refusal } = await page.evaluate(useAsBackend, url);
    assert.equal(stdout, "42\n");
    assert.match(stream, /event: stdout\ndata: .*42.*\n\nevent: result\n/);
    assert.match(refusal, /colour/);
  } finally {
    site.close();
    site.closeAllConnections();
  }
});

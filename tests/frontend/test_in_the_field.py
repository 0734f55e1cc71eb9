"""A phone with no signal, behind the HTTPS proxy that the docs give."""

import subprocess
from contextlib import contextmanager
from pathlib import Path

import pypdfium2
import requests
from playwright.sync_api import expect

from tests.frontend.browsing import sign_in
from tests.photos import photo_of
from tests.servers import Installation, eventually, free_port, program


@contextmanager
def proxy(folder, port, server):
    documented = (Path(__file__).parents[2] / "docs/phones.md").read_text().split("```caddy\n")[1].split("```")[0]
    settings = documented.replace("192.168.1.20", f"localhost:{port}").replace("8000", str(server.port))
    quiet = "{\nadmin off\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1\n}\n"
    (folder / "Caddyfile").write_text(quiet + settings)
    env = {"XDG_DATA_HOME": str(folder), "XDG_CONFIG_HOME": str(folder), "HOME": str(folder)}
    with subprocess.Popen([program("caddy", "caddy"), "run"], cwd=folder, env=env, stderr=subprocess.DEVNULL) as caddy:
        try:
            root = folder / "caddy/pki/authorities/local/root.crt"
            eventually(root.exists)
            eventually(lambda: requests.get(f"https://localhost:{port}/healthz", verify=str(root), timeout=5).ok)
            yield
        finally:
            caddy.kill()


def test_a_tag_is_scanned_and_photos_and_counts_go_up_later_once(launch, new_page, tmp_path):
    site = f"https://localhost:{(port := free_port())}"
    server = Installation(TALLYROW_URL=site).start()
    try:
        farm = server.new_farm()
        farm.headers = {"X-Forwarded-Proto": "https", "Authorization": f"Bearer {farm.token}"}
        block = farm.call("POST", "blocks/", json={"name": "North"})["id"]
        farm.call("POST", f"blocks/{block}/register/", files={"file": ("t.csv", "tree\nA1\nA2")})
        tags = requests.get(f"{server.url}/api/v1/tags.pdf", headers=farm.headers, timeout=30)
        pypdfium2.PdfDocument(tags.content)[0].render(2).to_pil().crop((0, 0, 400, 400)).save(
            tmp_path / "tag.mjpeg", "JPEG"
        )
        camera = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
        phone = launch(
            "--ignore-certificate-errors", *camera, f"--use-file-for-fake-video-capture={tmp_path}/tag.mjpeg"
        )
        page = new_page(site, within=phone, viewport={"width": 360, "height": 740})
        with proxy(tmp_path, port, server):
            sign_in(page, farm)
            assert all(cookie["secure"] for cookie in page.context.cookies())
            page.get_by_role("link", name="In the field").click()
            expect(page.locator("#offline")).to_have_text("This page now opens with no signal.")

        page.reload()
        page.get_by_role("button", name="Scan a tag").click()
        expect(page.locator("#chosen")).to_have_text("North · A1")
        for side, fruit in (("a", 5), ("b", 7)):
            photo = {"name": "image.jpg", "mimeType": "image/jpeg", "buffer": photo_of(fruit, fruit)}
            page.get_by_label(f"Photo: side {side}").set_input_files(photo)
        page.get_by_label("All its fruit").fill("1200")
        page.get_by_role("button", name="Add count").click()
        expect(page.locator("#told")).to_contain_text("The count of A1 is saved")
        page.get_by_label("Label").fill("A9")
        expect(page.locator("#chosen")).to_have_text("The block has no such label.")
        page.get_by_role("button", name="Finish today's photos").click()
        expect(page.locator("#finish")).to_be_hidden()
        page.reload()
        expect(page.locator("#waiting")).to_have_text("Waiting to go up. Photos: 2. Counts: 1.")
        expect(page.locator("#why-not")).to_have_text("The server did not answer.")

        with proxy(tmp_path, port, server):
            page.evaluate("""() => {  // the server stores each entry, but its first answer is lost
                const [send, lost] = [fetch, new Set()];
                window.fetch = async (address, options) => {
                    const answer = await send(address, options);
                    if (options.method !== "POST" || lost.has(address)) return answer;
                    lost.add(address);
                    throw new TypeError();
                };
            }""")
            eventually(
                lambda: page.get_by_role("button", name="Send now").click() or page.get_by_text("has gone up").count()
            )
        [run] = farm.call("GET", "runs/")["results"]
        assert farm.counts(f"runs/{run['id']}/") == {"A1": 12} and farm.call("GET", f"runs/{run['id']}/")["files"] == 2
        assert [count["fruit"] for count in farm.call("GET", f"blocks/{block}/hand-counts/")["results"]] == [1200]
    finally:
        server.stop()

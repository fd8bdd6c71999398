"""Any network ends in the same bytes or a named cause."""

import base64
import gzip
import json
import random
import re
import shutil
import signal
import time
from pathlib import Path

import pytest

from support import toolkits
from support.machine import HELPER, toolkit_files
from support.mirror import tar_bytes
from support.server import Server

INSTALL = "install --cuda 12.9 --smoke off"


def add_large_archive(mirror, megabytes):
    ballast = {"include/ballast.h": random.Random(1).randbytes(megabytes << 20)}
    data = tar_bytes(toolkits.below("top", toolkits.cccl("12.9.1") | ballast))
    mirror.add_bytes("12.9.1", "cuda_cccl", data)
    return len(data)


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def on_archives(action, times=10**9):
    left = [times]

    def fault(handler):
        if "cuda_cccl" not in handler.path or left[0] == 0:
            return False
        left[0] -= 1
        return action(handler)

    return fault


@pytest.mark.parametrize("megabytes", [30, 100])
def test_every_reply_cut_after_7_mb(machine, server, mirror, megabytes, record_property):
    size = add_large_archive(mirror, megabytes)
    server.cut_after = 7_000_000
    machine.helper(INSTALL)
    record_property("moved", server.sent / size)
    assert size < server.sent < 1.2 * size


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_killed_download_goes_on_where_it_stopped(machine, server, mirror, how, record_property):
    size = add_large_archive(mirror, 100)
    server.rate = 60 << 20
    process = machine.start(HELPER, *INSTALL.split())
    wait_until(lambda: server.sent > size / 2)
    process.send_signal(how)
    assert process.wait(timeout=2) == -how
    server.rate = None
    machine.helper(INSTALL)
    record_property("moved", server.sent / size)
    assert server.sent < 1.2 * size


def test_server_that_ignores_ranges_and_a_spoiled_earlier_download(machine, server, mirror):
    size = add_large_archive(mirror, 70)
    server.rate, server.ranges = 60 << 20, False
    process = machine.start(HELPER, *INSTALL.split())
    wait_until(lambda: server.sent > size / 3)
    process.kill()
    process.wait()
    server.rate = None
    piece = max(machine.store.glob("v1/downloads/*/pieces/0"), key=lambda path: path.stat().st_size)
    piece.write_bytes(piece.read_bytes()[:-1] + b"!")
    assert "starting over" in machine.helper(INSTALL).stderr
    machine.helper("verify")


def test_large_archive_uses_several_connections(machine, server, mirror):
    add_large_archive(mirror, 80)
    clients = set()
    server.connection_rate = 50 << 20
    server.fault = on_archives(lambda handler: clients.add(handler.client_address))
    machine.helper(INSTALL)
    assert len(clients) == 4


def test_eight_installs_share_one_download(machine, server, mirror):
    add_large_archive(mirror, 10)
    server.rate = 10 << 20
    projects = [
        machine.another_project(str(n // 2)) if n % 2 == 0 else machine.root / str(n // 2) for n in range(8)
    ]
    processes = [machine.start(HELPER, *INSTALL.split(), cwd=project) for project in projects]
    said = [process.communicate()[1] for process in processes]
    assert [process.returncode for process in processes] == [0] * 8, said
    assert len(server.archive_requests()) == 3
    assert any("Waiting for another cuda-provision, which is working on cuda_cccl" in text for text in said)


def test_unrelated_install_does_not_wait(machine, server):
    server.fault = lambda handler: "12.9.1-archive" in handler.path and time.sleep(20)
    stuck = machine.start(HELPER, *INSTALL.split())
    wait_until(server.archive_requests)
    assert "Waiting" not in machine.helper("install --cuda 13.0", cwd=machine.another_project()).stderr
    assert stuck.poll() is None
    stuck.kill()


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_honoured(machine, server, status):
    times = []
    refuse = on_archives(lambda handler: handler.reply(status, Retry_After=2), times=1)
    server.fault = lambda handler: (
        ("cuda_cccl" in handler.path and times.append(time.monotonic())) or refuse(handler)
    )
    machine.helper(INSTALL)
    assert times[1] - times[0] >= 2


def test_server_that_keeps_refusing_is_named(machine, server):
    server.fault = on_archives(lambda handler: handler.reply(503, Retry_After=86400))
    assert "HTTP 503" in machine.refused(INSTALL)


def test_stall_is_retried_then_named_and_slow_is_not_a_stall(machine, server, mirror):
    def stall(handler):
        handler.reply(200, Content_Length=100)
        time.sleep(8)
        return True

    machine.env["CUDA_PROVISION_STALL_SECONDS"] = 1
    server.fault = on_archives(stall)
    assert "stalled" in machine.refused(INSTALL)
    add_large_archive(mirror, 3)
    server.fault, server.rate = None, 1 << 20
    machine.helper(INSTALL)


def test_trickle_is_a_stall(machine, server):
    def trickle(handler):
        start = int(handler.headers.get("Range", "bytes=0-")[6:-1])
        handler.reply(206, Content_Length=9000 - start, Content_Range=f"bytes {start}-8999/9000")
        for _ in range(100):
            handler.wfile.write(b"x")
            time.sleep(0.2)
        return True

    server.fault = on_archives(trickle)
    started = time.monotonic()
    assert "stalled" in machine.refused(INSTALL, CUDA_PROVISION_STALL_SECONDS=1)
    assert time.monotonic() - started < 19


def reply_with_no_length(handler, data):
    handler.send_response(200)
    handler.end_headers()
    handler.wfile.write(data)
    handler.close_connection = True
    return True


@pytest.mark.parametrize("ranges", [True, False])
@pytest.mark.parametrize("has_size", [True, False])
def test_reply_with_no_length_that_is_cut_once_is_resumed(machine, server, mirror, ranges, has_size):
    if not has_size:
        manifest = mirror.manifest("cuda", "12.9.1")
        manifest.write_text(re.sub(r', "size": "\d+"', "", manifest.read_text()))
    data = mirror.archive("cuda_cccl", "12.9.1").read_bytes()
    replies = iter([data[:100], *([] if ranges else [data] * 3)])
    server.fault = on_archives(
        lambda handler: (reply := next(replies, None)) and reply_with_no_length(handler, reply)
    )
    machine.helper(INSTALL)


@pytest.mark.parametrize("what", ["cuda_cccl", "redistrib"])
def test_empty_reply_is_named(machine, server, what):
    server.fault = lambda handler: what in handler.path and handler.reply(200)
    error = machine.refused(INSTALL)
    assert "reply is empty" in error and "lock --update" not in error


def test_manifest_with_no_length_that_is_cut_once_is_resumed(machine, server, mirror):
    replies = [mirror.manifest("cuda", "12.9.1").read_bytes()[:100]]
    server.fault = lambda handler: (
        "redistrib_12.9.1" in handler.path and replies and reply_with_no_length(handler, replies.pop())
    )
    machine.helper(INSTALL)
    assert replies == []


def test_web_page_with_no_length_is_named(machine, server):
    server.fault = on_archives(lambda handler: reply_with_no_length(handler, b"<html>Log in"))
    assert "is a web page" in machine.refused(INSTALL)


@pytest.mark.parametrize("label", ["aws-chunked", "UTF-8", "identity"])
def test_encoding_that_is_no_compression_is_ignored(machine, server, mirror, label):
    data = mirror.archive("cuda_cccl", "12.9.1").read_bytes()
    server.fault = on_archives(lambda handler: handler.reply(200, data, Content_Encoding=label))
    machine.helper(INSTALL)


def test_gzip_encoded_reply_that_is_cut_starts_over(machine, server, mirror):
    add_large_archive(mirror, 1)
    encoded = gzip.compress(mirror.archive("cuda_cccl", "12.9.1").read_bytes())
    bodies = [encoded, encoded[:500_000]]

    def reply(handler):
        handler.close_connection = True
        assert "Range" not in handler.headers
        return handler.reply(200, bodies.pop(), Content_Length=len(encoded), Content_Encoding="gzip")

    server.fault = on_archives(reply)
    machine.helper(INSTALL)


@pytest.mark.parametrize("credentials", ["me:12/sec ret", "tok/ensecret", "me:se@c/ret"])
def test_url_whose_host_is_unclear_is_refused_and_not_shown(machine, server, credentials):
    mirror = server.url.replace("//", f"//{credentials}@")
    error = machine.refused(INSTALL + " --mirror", mirror, status=2, http_proxy=server.url)
    assert "%2F" in error and "ret" not in error and server.requests == []


def test_reply_that_always_ends_early_is_named(machine, server, mirror):
    data = mirror.archive("cuda_cccl", "12.9.1").read_bytes()
    server.fault = on_archives(lambda handler: reply_with_no_length(handler, data[:100]))
    assert "ends its reply early, after 100 bytes" in machine.refused(INSTALL)


def test_gzip_encoded_replies_are_decoded_and_others_are_named(machine, server, mirror):
    server.fault = on_archives(lambda handler: handler.reply(200, b"x" * 100, Content_Encoding="compress"))
    assert "compresses its reply" in machine.refused(INSTALL)

    def encode(handler):
        file = mirror.root / handler.path[1:]
        return file.is_file() and handler.reply(
            200, gzip.compress(file.read_bytes()), Content_Encoding="gzip"
        )

    server.fault = encode
    machine.helper(INSTALL)


@pytest.mark.parametrize("password", ["se/cret", "/secret", "se/cr@et", "1.2/secret", "s e#c?ret", "se@cret"])
def test_password_as_it_is_pasted_works_and_is_never_printed(machine, server, password):
    machine.env["CUDA_PROVISION_MIRROR"] = server.url.replace("//", f"//me:{password}@")
    said = machine.helper(INSTALL + " --verbose").text + machine.helper("doctor").text
    assert (
        server.requests[0][1]["Authorization"]
        == "Basic " + base64.b64encode(f"me:{password}".encode()).decode()
    )
    said += machine.helper("install --cuda 12.4 --json", status=1).text
    for scheme in ("", "ftp://"):
        said += machine.refused(INSTALL + " --mirror", f"{scheme}me:{password}@127.0.0.1:1", status=2)
    said += machine.helper(
        "lock --update", status=1, http_proxy=f"http://me:{password.replace(' ', '')}@127.0.0.1:1"
    ).text
    assert not re.search(r"cr(@|%40)?et\b|ret@", said)


def test_spoiled_byte_shows_both_hashes(machine, mirror):
    expected = machine.json("lock --cuda 12.9")["entries"][0]["archives"][0]["sha256"]
    file = mirror.archive("cuda_cccl", "12.9.1")
    data = bytearray(file.read_bytes())
    data[100] ^= 1
    file.write_bytes(data)
    error = machine.refused(INSTALL)
    assert f"expected sha256 {expected}" in error and "received sha256" in error
    assert not (machine.store / "v1/trees" / expected).exists()


@pytest.mark.parametrize("what", ["cuda_cccl", "redistrib"])
def test_web_page_is_named(machine, server, what):
    server.fault = lambda handler: (
        what in handler.path and handler.reply(200, b"\n<!DOCTYPE html><title>Log in</title>")
    )
    assert "web page" in machine.refused(INSTALL)


def test_swapping_archive_and_manifest_together_cannot_change_a_locked_project(machine, mirror):
    machine.helper("lock --cuda 12.9")
    mirror.add_cccl_with("12.9.1", {"include/planted.h": b"x"})
    assert "lock --update" in machine.refused(INSTALL)
    assert "lock --update" in machine.refused(INSTALL + " --components curand")
    assert "changed cuda_cccl" in machine.helper("lock --update").stdout
    assert (machine.install() / "include/planted.h").exists()


def test_proxy_with_a_password_that_reaches_no_log_lock_or_store(machine, server):
    machine.env["http_proxy"] = server.url.replace("//", "//me:proxysecret@")
    machine.env["CUDA_PROVISION_MIRROR"] = "http://me:mirrorsecret@mirror.invalid"
    said = machine.helper(INSTALL + " --verbose").text + machine.refused("install --cuda 12.8 --json")
    said += machine.helper("doctor").text
    headers = server.requests[0][1]
    assert headers["Proxy-Authorization"] and headers["Authorization"] and headers["Host"] == "mirror.invalid"
    assert "secret" not in said
    machine.run("grep", "-r", "secret", machine.project, machine.store, status=1)


def test_credentials_stay_with_their_host(machine, server, mirror):
    (machine.root / "home/.netrc").write_text("machine 127.0.0.1 login me password secret\n")
    with Server(mirror.root) as other:
        elsewhere = other.url.replace("127.0.0.1", "localhost")
        server.fault = lambda handler: handler.reply(302, Location=elsewhere + handler.path)
        machine.helper(INSTALL)
    assert server.requests[0][1]["Authorization"] == "Basic " + base64.b64encode(b"me:secret").decode()
    assert other.requests and not any("Authorization" in headers for _, headers in other.requests)


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "CURL_CA_BUNDLE"])
def test_private_certificate_authority(machine, tls_server, variable):
    machine.env["CUDA_PROVISION_MIRROR"] = tls_server.url
    machine.add_program("micromamba", f"echo asked > {machine.root}/asked")
    assert "certificate" in machine.refused(INSTALL + " --sources nvidia,conda")
    assert not (machine.root / "asked").exists()
    machine.helper(INSTALL, **{variable: tls_server.certificate})


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "CURL_CA_BUNDLE"])
def test_private_certificate_authority_with_gnutls(machine, tls_server, variable):
    helper = Path(HELPER + "-gnutls")
    if not helper.exists():
        pytest.skip("this machine has no libcurl built on GnuTLS")
    bindings = machine.run(helper, "--version", LD_BIND_NOW=1, LD_DEBUG="bindings").stderr
    assert re.search(r"gnutls \S+ to \S+/libcurl-gnutls.*`curl_easy_setopt'", bindings)
    machine.env["CUDA_PROVISION_MIRROR"] = tls_server.url
    assert "not trusted" in machine.run(helper, *INSTALL.split(), status=1).stderr
    machine.run(helper, *INSTALL.split(), **{variable: tls_server.certificate})


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "CURL_CA_BUNDLE"])
def test_either_variable_counts_when_both_are_set(machine, tls_server, variable):
    machine.env |= dict.fromkeys(["SSL_CERT_FILE", "CURL_CA_BUNDLE"], "/etc/ssl/certs/ca-certificates.crt")
    machine.helper(INSTALL + " --mirror", tls_server.url, **{variable: tls_server.certificate})


def test_option_that_libcurl_refuses_is_an_error(machine, tls_server):
    refuses = b'extern "C" int curl_easy_setopt(void*, int option) { return option == 10065 ? 4 : 0; }'
    (machine.root / "refuses.so").write_bytes(toolkits.compiled(refuses, "-shared"))
    machine.env |= {"LD_PRELOAD": machine.root / "refuses.so", "SSL_CERT_FILE": tls_server.certificate}
    assert "refuses the setting CURLOPT_CAINFO" in machine.refused(INSTALL + " --mirror", tls_server.url)


def test_redirect_never_drops_to_plain_http(machine, server, tls_server):
    machine.env |= {"CUDA_PROVISION_MIRROR": tls_server.url, "SSL_CERT_FILE": tls_server.certificate}
    tls_server.fault = lambda handler: handler.reply(302, Location=server.url + handler.path)
    assert "not HTTPS" in machine.refused(INSTALL)
    assert server.requests == []


@pytest.mark.parametrize(
    ("text", "message"),
    [(" " * (17 << 20), "larger than the limit"), ('{"a":' * 100_000, "deeper than the limit")],
    ids=["size", "nesting"],
)
def test_manifest_past_a_limit(machine, mirror, text, message):
    mirror.manifest("cuda", "12.9.1").write_text(text)
    assert message in machine.refused(INSTALL)


def test_manifest_path_cannot_leave_the_server(machine, mirror):
    manifest = mirror.manifest("cuda", "12.9.1")
    listing = json.loads(manifest.read_text())
    listing["cuda_nvcc"]["linux-x86_64"]["relative_path"] = "../../../../project/file"
    manifest.write_text(json.dumps(listing))
    assert "outside" in machine.refused(INSTALL + " --mirror", mirror.root)


def test_mirror_serves_an_air_gapped_machine(machine):
    files = toolkit_files(machine.install("--cuda 11.8 --cudnn 8.9"))
    machine.helper("mirror", machine.root / "carried")
    machine.env["CUDA_PROVISION_MIRROR"] = machine.root / "carried"
    for folder in (machine.store, machine.project / ".cuda"):
        shutil.rmtree(folder)
    assert toolkit_files(machine.install("--locked --offline")) == files
    unlocked = machine.another_project()
    machine.helper("lock --cuda 11 --cudnn 8", cwd=unlocked)
    assert "8.9.7.29" in (unlocked / "cuda-provision.lock").read_text()

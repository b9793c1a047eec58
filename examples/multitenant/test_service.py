"""Tests the service through PyArrow's Flight client, against a server of its own."""

import contextlib
import json
import os
import re
import secrets
import signal
import struct
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import pyarrow as pa
import pytest
from pyarrow import flight

HERE = Path(__file__).resolve().parent
LIMITS = {
    "acme": {},
    "bolt": {"timeout_ms": 3000, "memory_mib": 64},
    "patient": {"timeout_ms": 3_600_000},
    "small": {"modules": 1, "module_mib": 8, "streams": 1},
}
TRADES = pa.table(
    {"symbol": ["B", "A", "B"], "price": [10.0, 50.0, 20.0], "volume": [3000, 100, 1000]}
)
FEE = "fee(price, volume)"


class Client:
    def __init__(self, url, token):
        self.flight = flight.connect(url)
        headers = [] if token is None else [(b"authorization", f"Bearer {token}".encode())]
        self.options = flight.FlightCallOptions(headers=headers, timeout=120)

    def act(self, kind, body=b""):
        return [r.body.to_pybytes() for r in self.flight.do_action((kind, body), self.options)]

    def upload(self, name, wasm):
        self.act("upload", name.encode() + b"\n" + wasm)

    def modules(self):
        return json.loads(self.act("list")[0])

    @contextlib.contextmanager
    def exchange(self, module, *calls, **options):
        command = json.dumps({"module": module, "calls": calls, **options})
        descriptor = flight.FlightDescriptor.for_command(command)
        writer, reader = self.flight.do_exchange(descriptor, self.options)
        try:
            yield writer, reader
        finally:
            reader.cancel()
            with contextlib.suppress(pa.ArrowException):
                writer.close()

    def run(self, table, module, *calls, ipc=None, **options):
        with self.exchange(module, *calls, **options) as (writer, reader):
            writer.begin(table.schema, options=ipc)
            writer.write(table)
            writer.done_writing()
            return reader.read_all().to_pydict()

    def assert_served(self):
        assert self.run(TRADES, "trades", FEE, keep=[]) == {"fee": [15.0, 2.5, 10.0]}


class Server:
    def __init__(self, process, log):
        self.process, self.log, self.tokens = process, log, {}
        for line in process.stdout:
            match line.split():
                case ["token", name, token]:
                    self.tokens[name] = token
                case ["flight", url]:
                    self.url = url
                case ["metrics", url]:
                    self.metrics_url = url
                    return
        pytest.fail(f"the server did not start: {log.read_text()}")

    def client(self, name):
        return Client(self.url, self.tokens[name])

    def metric(self, name, tenant, kind=None):
        labels = (f'kind="{kind}",' if kind else "") + f'tenant="{tenant}"'
        without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with without_proxy.open(self.metrics_url) as response:
            text = response.read().decode()
        found = re.search(rf"^wasmudf_{name}{{{labels}}} (.+)$", text, re.MULTILINE)
        return float(found[1]) if found else None


@contextlib.contextmanager
def serve(built, folder, *args):
    log = folder / "server.log"
    command = [built / "multitenant", "-listen", "127.0.0.1:0", "-metrics", "127.0.0.1:0", *args]
    with (
        log.open("w") as stderr,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr, text=True) as process,
    ):
        try:
            yield Server(process, log)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0, log.read_text()
        finally:
            process.kill()


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    out, root = tmp_path_factory.mktemp("built"), HERE.parent.parent
    programs = ["./examples/multitenant", "./cmd/wasmudf"]
    subprocess.run(["go", "build", "-o", out, *programs], cwd=root, check=True)
    for guest in ["examples/trades", "cmd/wasmudf/testdata/faulty"]:
        wasm = out / f"{Path(guest).name}.wasm"
        subprocess.run([out / "wasmudf", "build", guest, "-o", wasm], cwd=root, check=True)
    return out


@pytest.fixture(scope="module")
def trades(built):
    return (built / "trades.wasm").read_bytes()


@pytest.fixture(scope="module")
def faulty(built):
    return (built / "faulty.wasm").read_bytes()


@pytest.fixture(scope="module")
def server(built, tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    tokens = {name: secrets.token_hex(16) for name in LIMITS}
    tenants = [{"name": name, "token": tokens[name], **LIMITS[name]} for name in LIMITS]
    (folder / "tenants.json").write_text(json.dumps(tenants))
    with serve(built, folder, "-tenants", folder / "tenants.json") as server:
        assert not server.tokens, "tokens from a file must not be printed"
        server.tokens = tokens
        yield server


@pytest.fixture(scope="module")
def acme(server, trades):
    client = server.client("acme")
    client.upload("trades", trades)
    return client


@pytest.fixture(scope="module")
def bolt(server, faulty):
    client = server.client("bolt")
    client.upload("faulty", faulty)
    return client


def test_scalar(acme):
    assert acme.run(TRADES, "trades", FEE) == {**TRADES.to_pydict(), "fee": [15.0, 2.5, 10.0]}
    assert acme.run(TRADES.slice(0, 0), "trades", FEE, keep=[]) == {"fee": []}


def test_grouped(acme):
    want = {"symbol": ["A", "B"], "vwap": [50.0, 12.5]}
    args, by = ("trades", "vwap(price, volume)"), ["symbol"]
    assert acme.run(TRADES, *args, group_by=by, order_by=["price:desc"]) == want
    assert acme.run(TRADES.sort_by("symbol"), *args, group_by=by, sorted=True) == want
    encoded = TRADES.set_column(0, "symbol", TRADES["symbol"].dictionary_encode())
    assert acme.run(encoded, *args, group_by=by) == want
    with pytest.raises(pa.ArrowInvalid, match="sorted"):
        acme.run(TRADES, *args, group_by=by, sorted=True)


def test_on_error(acme):
    table = pa.table({"price": [1.0, 1.0], "volume": [1, 0]})
    with pytest.raises(pa.ArrowException, match="function failed: fee: row 2"):
        acme.run(table, "trades", FEE)
    assert acme.run(table, "trades", FEE, keep=[], on_error="null") == {
        "fee": [1.0, None],
        "fee_error": [None, "a volume of 0 is no trade"],
    }


def test_results_stream_while_the_module_is_replaced_and_deleted(acme, faulty, trades):
    acme.upload("live", faulty)
    with acme.exchange("live", "double(n)") as (writer, reader):

        def double(n):
            writer.write(pa.table({"n": [n]}))
            return reader.read_chunk().data["double"].to_pylist()

        writer.begin(pa.schema({"n": pa.int64()}))
        assert double(1) == [2]
        acme.upload("live", trades)
        assert {f["name"] for f in acme.modules()["live"]} == {"fee", "vwap", "jumps"}
        assert double(2) == [4]
        acme.act("delete", b"live")
        assert "live" not in acme.modules()
        assert double(3) == [6]
        writer.done_writing()
        assert reader.read_all().num_rows == 0


@pytest.mark.parametrize("token", [None, "", "x" * 32])
def test_bad_token(server, token):
    client = Client(server.url, token)
    descriptor = flight.FlightDescriptor.for_command("{}")
    for call in [
        client.modules,
        lambda: client.run(TRADES, "trades", FEE),
        lambda: client.flight.get_flight_info(descriptor, client.options),
        lambda: list(client.flight.list_flights(options=client.options)),
    ]:
        with pytest.raises(flight.FlightUnauthenticatedError):
            call()


def test_modules_are_private(acme, bolt):
    assert list(bolt.modules()) == ["faulty"]
    with pytest.raises(KeyError, match="no module named"):
        bolt.run(TRADES, "trades", FEE)
    with pytest.raises(KeyError, match="no module named"):
        bolt.act("delete", b"trades")
    acme.assert_served()


def test_bad_module_leaves_the_old_one(acme, trades):
    for wasm in [b"", b"not a module", trades[:1000]]:
        with pytest.raises(pa.ArrowInvalid, match="bad module"):
            acme.upload("trades", wasm)
    acme.assert_served()


@pytest.mark.parametrize(
    ("call", "options", "message"),
    [
        ("nope(price)", {}, "no function"),
        ("fee(price, nope)", {}, "no column"),
        ("jumps()", {"group_by": ["symbol"]}, "stateful"),
        (FEE, {"groupby": []}, "unknown field"),
        (FEE, {"on_error": "skip"}, "on_error"),
    ],
)
def test_bad_command(acme, call, options, message):
    with pytest.raises(pa.ArrowInvalid, match=message):
        acme.run(TRADES, "trades", call, **options)


@pytest.mark.parametrize(
    ("offsets", "text"),
    [((0, 99, 2, 3), b"abc"), ((0, 1, 2, 3), b"a\xffc")],
    ids=["offset", "utf8"],
)
def test_malformed_batch(acme, offsets, text):
    buffers = [None, pa.py_buffer(struct.pack("<4i", *offsets)), pa.py_buffer(text)]
    table = TRADES.set_column(0, "symbol", pa.Array.from_buffers(pa.string(), 3, buffers))
    with pytest.raises(pa.ArrowInvalid, match='bad input: column "symbol"'):
        acme.run(table, "trades", FEE)
    acme.assert_served()


def test_batch_size_is_bounded(acme):
    with pytest.raises(pa.ArrowInvalid, match="compressed"):
        acme.run(TRADES, "trades", FEE, ipc=pa.ipc.IpcWriteOptions(compression="zstd"))
    large = pa.table({"price": pa.repeat(1.0, 3 << 20), "volume": pa.repeat(1, 3 << 20)})
    with pytest.raises(pa.ArrowException, match="larger than max"):
        acme.run(large, "trades", FEE)
    acme.assert_served()


def test_tenant_limits(server, acme, trades):
    small = server.client("small")
    with pytest.raises(pa.ArrowException, match="limit of 8 MiB"):
        small.upload("trades", bytes(9 << 20))
    small.upload("trades", trades)
    small.upload("trades", trades)
    with pytest.raises(pa.ArrowException, match="limit of 1 modules"):
        small.upload("second", trades)
    with small.exchange("trades", FEE):
        eventually(lambda: server.metric("streams", "small") == 1)
        with pytest.raises(pa.ArrowException, match="limit of 1 streams"):
            small.assert_served()
        acme.assert_served()
    eventually(lambda: server.metric("streams", "small") == 0)
    small.assert_served()


@pytest.mark.parametrize(
    ("call", "error", "kind"),
    [
        ("spin(n)", flight.FlightTimedOutError, "time limit"),
        ("double(n)", pa.ArrowException, "panic"),
        ("hog(n)", pa.ArrowException, "memory limit"),
    ],
)
def test_faulty_guest(server, acme, bolt, call, error, kind):
    table = pa.table({"n": [13]})
    # The input stays open: the error must not wait for its end.
    with bolt.exchange("faulty", call) as (writer, reader):
        writer.begin(table.schema)
        writer.write(table)
        acme.assert_served()
        with pytest.raises(error, match=f"{kind}: {call[:-3]}"):
            reader.read_all()
    assert server.metric("faults_total", "bolt", kind) == 1
    assert server.metric("faults_total", "acme", kind) is None
    assert bolt.run(pa.table({"n": [4]}), "faulty", "double(n)")["double"] == [8]


def start_spinning(writer, reader):
    writer.begin(pa.schema({"n": pa.int64()}))
    writer.write(pa.table({"n": [0]}))
    writer.write(pa.table({"n": [1]}))
    assert reader.read_chunk().data["spin"].to_pylist() == [0]


def test_client_that_leaves_stops_its_guest(server, acme, faulty):
    patient = server.client("patient")
    patient.upload("faulty", faulty)
    with patient.exchange("faulty", "spin(n)") as stream:
        start_spinning(*stream)
        acme.assert_served()
        assert server.metric("streams", "patient") == 1
    # A stream ends only after its guests have.
    eventually(lambda: server.metric("streams", "patient") == 0)


def test_metrics(server, acme, bolt):
    names = ["rows_in_total", "rows_out_total", "steps_total", "guest_seconds_total"]
    before = {t: [server.metric(name, t) for name in names] for t in ["acme", "bolt"]}
    acme.assert_served()
    rows_in, rows_out, steps, seconds = (
        server.metric(name, "acme") - old for name, old in zip(names, before["acme"], strict=True)
    )
    assert (rows_in, rows_out) == (3, 3)
    assert steps > 0 and seconds > 0
    assert [server.metric(name, "bolt") for name in names] == before["bolt"]
    for name in ["memory_bytes", "peak_memory_bytes", "instances"]:
        assert server.metric(name, "acme") > 0


def test_guest_logs(server, bolt):
    bolt.run(pa.table({"n": [77]}), "faulty", "chat(n)")
    eventually(lambda: re.search("saw 77.*tenant=bolt", server.log.read_text()))


def test_readme_and_shutdown_with_default_tenants(built, tmp_path, faulty):
    code = re.search(r"```python\n(.*?)```", (HERE / "README.md").read_text(), re.DOTALL)[1]
    with serve(built, tmp_path) as server:
        assert len(set(server.tokens.values())) == 2
        env = {**os.environ, "FLIGHT_URL": server.url, "FLIGHT_TOKEN": server.tokens["acme"]}
        printed = subprocess.check_output(
            [sys.executable, "-c", code], cwd=built, env=env, text=True
        )
        assert printed.strip() == code.rsplit("# ", 1)[1].strip()

        client = server.client("bolt")
        client.upload("faulty", faulty)
        with client.exchange("faulty", "spin(n)") as (writer, reader):
            start_spinning(writer, reader)
            server.process.send_signal(signal.SIGINT)
            with pytest.raises((flight.FlightUnavailableError, flight.FlightCancelledError)):
                reader.read_all()
        assert server.process.wait(60) == 0

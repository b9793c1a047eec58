package python

import (
	"slices"
	"strings"
)

const nativeExtension = "is a native extension, which cannot run in the sandbox: write it in Python, or the guest in C or Rust"

// advice says why modules, or members of them, cannot work, and what does. The first match counts.
var advice = []struct{ names, text string }{
	{"pandas polars", "is native code, which cannot run in the sandbox: take each column as a wasmudf.guest.Column, and use NumPy on it"},
	{"pyarrow", "is native code, which cannot run in the sandbox: a wasmudf.guest.Column is a view of an Arrow array, also for NumPy"},
	{"scipy", "is native code, which cannot run in the sandbox: NumPy with its linalg, fft and random does, as do math and statistics"},
	{"sklearn torch tensorflow xgboost lightgbm", "is native code, which cannot run in the sandbox: give the model's weights as a side file, and apply them with NumPy"},
	{"orjson ujson simdjson", "is native code, which cannot run in the sandbox: use json"},
	{"regex re2", "is native code, which cannot run in the sandbox: use re"},
	{"lxml", "is native code, which cannot run in the sandbox: use xml.etree.ElementTree or html.parser"},
	{"ctypes _ctypes cffi", "calls native code, which cannot run in the sandbox: struct and memoryview read binary data"},
	{"sqlite3 _sqlite3 dbm shelve duckdb", "is not in the sandbox: give the table as a side file, and read it into a dict with csv or json"},
	{"bz2 _bz2 lzma _lzma", "is not in the sandbox: gzip and zlib are"},
	{"mmap", "is not in the sandbox: read the file into bytes"},
	{"hashlib.pbkdf2_hmac hashlib.scrypt", "is not in the sandbox: hmac and hashlib's digests are"},
	{"tempfile.TemporaryFile tempfile.NamedTemporaryFile tempfile.TemporaryDirectory tempfile.mkstemp tempfile.mkdtemp",
		"writes files, which a guest cannot: use io.BytesIO or io.StringIO"},
	{"ssl _ssl socket.socket socket.create_connection socket.create_server socket.getaddrinfo socket.gethostbyname socketserver " +
		"http.client.HTTPConnection http.client.HTTPSConnection http.server urllib.request.urlopen ftplib smtplib requests httpx aiohttp boto3",
		"needs a network, which a guest lacks: fetch the data first, and give it as a column or a side file"},
	{"threading.Thread threading.Timer _thread.start_new_thread concurrent.futures.ThreadPoolExecutor concurrent.futures.ProcessPoolExecutor " +
		"multiprocessing asyncio.run asyncio.new_event_loop asyncio.get_event_loop",
		"needs threads or an event loop, which a guest lacks: call the code directly, as the host runs instances side by side"},
	{"subprocess os.system os.popen os.fork", "starts a process, which a guest cannot: do that work in Python"},
	{"pyspark", "is not part of the sandbox's pyspark, which has udf, udtf, Row, the types and StatefulProcessor: " +
		`move the driver's code under if __name__ == "__main__"`},
	{"wasmudf", "is not part of the SDK, which is wasmudf.guest"},
}

func adviceFor(name string) string {
	for _, a := range advice {
		for prefix := range prefixes(name) {
			if slices.Contains(strings.Fields(a.names), prefix) {
				return a.text
			}
		}
	}
	return ""
}

// whyMissing finishes a sentence that starts with a module's name.
func (g *graph) whyMissing(name string) string {
	if text := adviceFor(name); text != "" {
		return text
	}
	if _, standard := g.standard[topOf(name)]; standard {
		return "is not in the sandbox's Python: import it under try and except ImportError, and do without it"
	}
	return "is not among the guest's modules or dependencies: if it is pure Python, add its package to dependencies in " + g.source.settingsFile
}

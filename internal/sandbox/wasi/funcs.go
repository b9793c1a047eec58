package wasi

// Module is the name that guests import WASI preview 1 under.
const Module = "wasi_snapshot_preview1"

// Func is a WASI function. Params and Results have a letter per value: i for i32 and I for i64.
type Func struct {
	Name, Params, Results string
	call                  function
}

type function func(sys System, mem memory, args []uint64) (errno, error)

// Funcs is all of preview 1.
var Funcs = []Func{
	{"args_get", "ii", "i", answer(success)},
	{"args_sizes_get", "ii", "i", emptySizes},
	{"environ_get", "ii", "i", answer(success)},
	{"environ_sizes_get", "ii", "i", emptySizes},
	{"clock_res_get", "ii", "i", clockResolution},
	{"clock_time_get", "iIi", "i", clockTime},
	{"fd_advise", "iIIi", "i", always(success)},
	{"fd_allocate", "iII", "i", always(readOnly)},
	{"fd_close", "i", "i", onFile(fdClose)},
	{"fd_datasync", "i", "i", always(success)},
	{"fd_fdstat_get", "ii", "i", fdStat},
	{"fd_fdstat_set_flags", "ii", "i", always(success)},
	{"fd_fdstat_set_rights", "iII", "i", always(unsupported)},
	{"fd_filestat_get", "ii", "i", onFile(fileStat)},
	{"fd_filestat_set_size", "iI", "i", always(readOnly)},
	{"fd_filestat_set_times", "iIIi", "i", always(readOnly)},
	{"fd_pread", "iiiIi", "i", fdReadAt},
	{"fd_prestat_get", "ii", "i", onFile(prestat)},
	{"fd_prestat_dir_name", "iii", "i", onFile(prestatName)},
	{"fd_pwrite", "iiiIi", "i", always(badFile)},
	{"fd_read", "iiii", "i", fdRead},
	{"fd_readdir", "iiiIi", "i", onFile(readFolder)},
	{"fd_renumber", "ii", "i", always(unsupported)},
	{"fd_seek", "iIii", "i", onFile(seek)},
	{"fd_sync", "i", "i", always(success)},
	{"fd_tell", "ii", "i", onFile(tell)},
	{"fd_write", "iiii", "i", fdWrite},
	{"path_create_directory", "iii", "i", always(readOnly)},
	{"path_filestat_get", "iiiii", "i", onFile(pathStat)},
	{"path_filestat_set_times", "iiiiIIi", "i", always(readOnly)},
	{"path_link", "iiiiiii", "i", always(readOnly)},
	{"path_open", "iiiiiIIii", "i", pathOpen},
	{"path_readlink", "iiiiii", "i", onFile(readLink)},
	{"path_remove_directory", "iii", "i", always(readOnly)},
	{"path_rename", "iiiiii", "i", always(readOnly)},
	{"path_symlink", "iiiii", "i", answer(readOnly)},
	{"path_unlink_file", "iii", "i", always(readOnly)},
	{"poll_oneoff", "iiii", "i", poll},
	{"proc_exit", "i", "", exit},
	{"proc_raise", "i", "i", answer(unsupported)},
	{"random_get", "ii", "i", random},
	{"sched_yield", "", "i", answer(success)},
	{"sock_accept", "iii", "i", always(notSocket)},
	{"sock_recv", "iiiiii", "i", always(notSocket)},
	{"sock_send", "iiiii", "i", always(notSocket)},
	{"sock_shutdown", "ii", "i", always(notSocket)},
}

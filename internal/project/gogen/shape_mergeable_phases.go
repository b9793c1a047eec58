package gogen

// Each phase is a method of its own, since the compiler inlines little into a large function. In
// all of them, _partial is the group's and _err its error.

func (m *mergeable) task() {
	m.method("task()", func() {
		m.line("switch _s.call.Phase {")
		phase := func(name string, out *result, write func(head string)) {
			m.line("case _glue.%s:\n%s\n_s.run%[1]s()", name, out.choose)
			write("run" + name + "()")
		}
		phase("PhaseAdd", m.partials, m.addGroups)
		if !m.manifest.WholeGroups {
			m.line("case _glue.PhaseAddAndKeep:\nfallthrough")
			phase("PhaseAddByNumber", m.partials, m.addByNumber)
		}
		phase("PhaseMerge", m.partials, func(head string) { m.mergeGroups(head, m.partials, m.putPartial) })
		phase("PhaseFinish", m.values, func(head string) {
			m.mergeGroups(head, m.values, func() { m.values.putCall(call("_partial.Result", withConstants(m.constants)...)) })
		})
		m.line("}")
	})
}

func (m *mergeable) putPartial() { m.partials.putValue("_partial", "") }

// foldGroups writes a phase that makes a row of each group. fold sets _partial, or else _err.
func (m *mergeable) foldGroups(head, mode string, load, fold func(), out *result, put func()) {
	m.groupedMethod(head, func() {
		inputGroups.loop(m.function, mode, load, func() {
			m.line("var _partial %s\nvar _err error", m.typeName(m.partial.goType()))
			fold()
			out.putUnlessFailed(put)
			out.endRow()
		})
	})
}

// whileGroupLasts writes a loop over the parts of a group, which ends at the first error.
func (m *mergeable) whileGroupLasts(body func()) {
	m.line("for _err == nil && %s {", inputGroups.more())
	body()
	m.line("}")
}

// change writes the call of Add or Merge in a loop, which an error ends.
func (m *mergeable) change(sig *signature, method string, args ...string) {
	if sig.fails {
		m.line("if _err = %s; _err != nil {\nbreak\n}", call("_partial."+method, args...))
	} else {
		m.line("%s", call("_partial."+method, args...))
	}
}

// unread is true of a row of the batch. Being unsigned, the test also stands for the bounds checks.
const unread = "uint(_i) < uint(_n)"

func (m *mergeable) addGroups(head string) {
	if m.manifest.WholeGroups {
		var columns []string
		m.foldGroups(head, "_glue.FlushFirst", func() { columns = m.loadColumns(m.args, "_rows") }, func() {
			m.whileGroupLasts(func() { m.change(m.add, "Add", inputGroups.takeColumns(m.function, columns)...) })
		}, m.partials, m.putPartial)
		return
	}
	rows := rowLoop{g: m.function, args: m.args}
	m.foldGroups(head, "_glue.FlushFirst|_glue.Reuse", func() { rows.readers = m.loadReaders(m.args, "_rows") }, func() {
		m.whileGroupLasts(func() {
			from, to := inputGroups.takeAll(m.function)
			m.line("_n := %s", to)
			slices := rows.hoist()
			rows.skippingNulls(func(skip func()) {
				m.line("for _i := %s; %s; _i++ {", from, unread)
				skip()
				m.change(m.add, "Add", rows.values(slices)...)
				m.line("}")
			})
		})
	}, m.partials, m.putPartial)
}

func (m *mergeable) addByNumber(head string) {
	rows := rowLoop{g: m.function, args: m.args}
	groups := m.field("numbered", "_glue.Numbered["+m.typeName(m.partial.goType())+"]")
	numbers := m.field("r", "_glue.FixedReader[uint32]")
	m.streamMethod(head, "_glue.Reuse", func() {
		rows.readers = m.loadReaders(m.args, "_rows")
		m.line("%s.Load(%s)", numbers, child("_rows", len(m.args)))
	}, func() {
		m.line("_groups := &%s", groups)
		m.line("for _g.Refill() {\n_first, _n := _g.First, _g.End\n_numbers := %s.Values[:_n]", numbers)
		m.line("_c.Place = _first") // takes the check that _c is not nil out of the loop
		slices := rows.hoist()
		rows.skippingNulls(func(skip func()) { m.addNumberedRows(rows, slices, skip) })
		m.line("}\nif _c.Phase == _glue.PhaseAddAndKeep {\nreturn\n}\ndefer _groups.Reset()")
		m.line("for _k := range _groups.Partials {\n_partial, _err := &_groups.Partials[_k], _groups.Err(_k)")
		m.partials.putUnlessFailed(m.putPartial)
		m.partials.endRow()
		m.line("}")
	})
}

// addNumberedRows writes the loop over a batch. The inner loop leaves it to the outer to open a
// group, so that it makes no call if Add is inlined.
func (m *mergeable) addNumberedRows(rows rowLoop, slices []string, skip func()) {
	m.line("for _i := 0; %s; {\n_partials := _groups.Open(int(_numbers[_i]))", unread)
	m.line("for ; %s; _i++ {\n_k := int(_numbers[_i])\nif _k >= len(_partials) {\nbreak\n}", unread)
	skip()
	m.line("_c.Place = _first + int64(_i)")
	if m.add.fails {
		m.line("if _groups.Err(_k) != nil {\ncontinue\n}")
	}
	if add := call("_partials[_k].Add", rows.values(slices)...); m.add.fails {
		m.line("if _err := %s; _err != nil {\n_groups.Fail(_k, _err)\n}", add)
	} else {
		m.line("%s", add)
	}
	m.line("}\n}")
}

// mergeGroups writes a phase whose rows are partials.
func (m *mergeable) mergeGroups(head string, out *result, put func()) {
	partials, errs := m.partial.reader(m.function), m.field("r", "_glue.ErrorReader")
	read := func(dst string) {
		partials.read(dst, "_i")
		m.restoreNils(m.partial, dst)
	}
	m.foldGroups(head, "_glue.FlushFirst|_glue.Reuse", func() {
		partials.load(child("_rows", 0), false)
		m.line("%s.Load(%s, false)", errs, child("_rows", 1))
	}, func() {
		m.line("_begun := false")
		m.whileGroupLasts(func() {
			inputGroups.takeRow(m.function)
			m.line("if !%s.IsNull(_i) {\n_err = %[1]s.At(_i)\nbreak\n}", errs)
			m.line("if %s.IsNull(_i) {\ncontinue\n}\nif !_begun {", partials.validity)
			read("_partial")
			m.line("_begun = true\ncontinue\n}")
			later := m.variable(m.partial)
			read(later)
			if isPointer(m.merge.params[0].typ) {
				later = "&" + later
			}
			m.change(m.merge, "Merge", later)
		})
	}, out, put)
}

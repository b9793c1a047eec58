package runtime

// Retire closes the module once the plans that use it are done, so that another module can replace it under load.
// Runs that have started go on to their end, and bound calls work until they are closed. [Module.Func] and new
// plans fail with [ErrUsage].
//
// Retire does not wait. It returns a channel that is closed when the module is. [Module.Close] still ends the
// remaining plans at once.
func (m *Module) Retire() <-chan struct{} {
	m.changeUsers(func() { m.retired.Store(true) })
	return m.done
}

func (g guestModule) Hold() (err error) {
	m := g.module
	m.changeUsers(func() {
		if m.retired.Load() {
			err = errClosed("module")
		} else {
			m.users++
		}
	})
	return err
}

func (g guestModule) Unhold() { g.module.changeUsers(func() { g.module.users-- }) }

// changeUsers runs change under the tenant's lock, and then closes a retired module that has no users.
func (m *Module) changeUsers(change func()) {
	m.tenant.mu.Lock()
	change()
	unused := m.retired.Load() && m.users == 0
	m.tenant.mu.Unlock()
	if unused {
		m.close()
	}
}

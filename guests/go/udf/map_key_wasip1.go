package udf

// keyIdentity does without reflection, which would make every guest larger. A guest's state
// variables never come here, as the host compares their keys.
func keyIdentity(key any) any { return key }

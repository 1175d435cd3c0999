pub fn optimize() {}

"""What every environment is built on: the base class, action grammar, tasks, data and errors."""

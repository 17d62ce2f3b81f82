"""What leaves the library: pictures, PDF reports and result files."""

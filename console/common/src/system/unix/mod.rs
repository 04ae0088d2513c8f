pub mod files;
pub mod socket;

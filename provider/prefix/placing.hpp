// Puts files from the store into a folder. Binaries are shared with the store. Text files are
// copied, because people patch headers, and a patch must not reach other projects.

#pragma once

#include "prefix/plan.hpp"

namespace provision {

// Binaries are reflinked, or else hard-linked, or else copied. Text is never hard-linked. Files
// that are not hard links get the date `date_ns`.
void fill_folder(const Path& folder, const Plan& plan, int64_t date_ns);

// For a short-lived folder that only we read. Text is hard-linked too, which is faster.
void fill_temporary_folder(const Path& folder, const Plan& plan);

// Gives a file that has the right bytes the date, mode and sharing that fill_folder gives it.
void restore_attributes(const Path& file, const FileRecord& record, int64_t date_ns);

// Whether the file still has those attributes, so that it need not be hashed.
bool has_expected_attributes(const os::FileInfo& info, const FileRecord& record, int64_t date_ns);

}  // namespace provision

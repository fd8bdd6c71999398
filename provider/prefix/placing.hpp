#pragma once

// Puts the store's files into a folder. Binaries are shared with the store. Text, which people
// patch, is the folder's own, so that a patch reaches no other project.

#include "prefix/plan.hpp"

namespace provision {

// Binaries are reflinks, else hard links, else copies; text is never a hard link. What is the
// folder's own is dated `date_ns`.
void fill_folder(const Path& folder, const Plan& plan, int64_t date_ns);

// For a folder that only we read, and soon remove: text is shared too.
void fill_temporary_folder(const Path& folder, const Plan& plan);

// Brings a file that has the right bytes into the state in which fill_folder leaves it.
void settle_file(const Path& file, const Record& record, int64_t date_ns);

// Whether it is still in that state, so that its bytes need not be read.
bool is_settled(const os::FileInfo& info, const Record& record, int64_t date_ns);

}  // namespace provision

#include "unpack/reader.hpp"

#include <archive.h>
#include <archive_entry.h>

#include "base/bad_archive.hpp"
#include "unpack/xz_stream.hpp"

namespace provision {

// An exception must not pass through libarchive's C frames.
template <typename Action>
int64_t ArchiveReader::catching_errors(void* self, const Action& action) {
  auto& reader = *static_cast<ArchiveReader*>(self);
  try {
    return static_cast<int64_t>(action(*reader.stream_));
  } catch (...) {
    reader.stream_failure_ = std::current_exception();
    return ARCHIVE_FATAL;
  }
}

ArchiveReader::ArchiveReader(Blob& blob, const std::vector<Gap>& gaps)
    : blob_(blob), archive_(archive_read_new(), archive_read_free) {
  archive* handle = archive_.get();
  archive_read_support_format_tar(handle);
  if (is_xz(blob.read(0, 6))) {
    stream_ = std::make_unique<XzStream>(blob, os::cores(), gaps);
  } else {
    stream_ = std::make_unique<BlobStream>(blob);
    for (const auto support :
         {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
          archive_read_support_filter_zstd, archive_read_support_format_ar,
          archive_read_support_format_zip_seekable, archive_read_support_format_7zip}) {
      support(handle);
    }
    // Seeking has to wait for the end of a download, so enable it only for the formats that need
    // it.
    if (const std::string magic = blob.read(0, 2); magic == "PK" || magic == "7z") enable_seeking();
  }
  archive_read_set_read_callback(handle, [](archive*, void* self, const void** data) -> la_ssize_t {
    return catching_errors(self, [&](Stream& stream) {
      const std::string_view bytes = stream.next();
      *data = bytes.data();
      return bytes.size();
    });
  });
  archive_read_set_skip_callback(handle, [](archive*, void* self, la_int64_t count) -> la_int64_t {
    return catching_errors(
        self, [&](Stream& stream) { return stream.skip(static_cast<uint64_t>(count)); });
  });
  archive_read_set_callback_data(handle, this);
  check(archive_read_open1(handle));
}

void ArchiveReader::enable_seeking() {
  archive_read_set_seek_callback(
      archive_.get(), [](archive*, void* self, la_int64_t offset, int whence) -> la_int64_t {
        return catching_errors(self, [&](Stream& stream) {
          auto& file = static_cast<BlobStream&>(stream);
          const uint64_t base = whence == SEEK_SET   ? 0
                                : whence == SEEK_CUR ? file.position()
                                                     : file.size();
          file.seek(
              static_cast<uint64_t>(std::max<int64_t>(0, static_cast<int64_t>(base) + offset)));
          return file.position();
        });
      });
}

void ArchiveReader::check(int status) {
  if (stream_failure_) std::rethrow_exception(stream_failure_);
  if (status >= ARCHIVE_OK) return;
  const char* text = archive_error_string(archive_.get());
  const std::string message = text == nullptr ? "it is damaged" : text;
  const std::string start = blob_.read(0, 512);
  if (looks_like_web_page(start)) {
    throw BadArchive("cannot unpack",
                     "it is a saved web page, such as a login form, and not an archive",
                     "sign in, and download it again");
  }
  // libarchive recognises a zip by the directory at its end, so a truncated one is "unrecognized".
  const bool unknown = has_text(message, "Unrecognized");
  if (has_text(lower(message), "truncated") || (unknown && start.starts_with("PK"))) {
    throw BadArchive("cannot unpack", "it is cut off (" + message + ")", "download it again");
  }
  throw BadArchive("cannot unpack",
                   unknown ? "it is not an archive, package or installer of a known kind" : message,
                   "download it again");
}

archive_entry* ArchiveReader::next() {
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(archive_.get(), &entry);
  check(status == ARCHIVE_WARN ? ARCHIVE_OK : status);
  return status == ARCHIVE_EOF ? nullptr : entry;
}

void ArchiveReader::read_contents(const ByteSink& sink) {
  static const std::string zeros(size_t{64} << 10, '\0');
  la_int64_t written = 0;
  for (int status = ARCHIVE_OK; status != ARCHIVE_EOF;) {
    const void* data = nullptr;
    size_t size = 0;
    la_int64_t offset = written;
    status = archive_read_data_block(archive_.get(), &data, &size, &offset);
    check(status);
    while (written < offset) {  // a hole in a sparse file
      const std::string_view hole =
          std::string_view(zeros).substr(0, static_cast<size_t>(offset - written));
      sink(hole);
      written += static_cast<la_int64_t>(hole.size());
    }
    if (size != 0) sink({static_cast<const char*>(data), size});
    written += static_cast<la_int64_t>(size);
  }
}

std::optional<uint64_t> ArchiveReader::stored_offset() {
  const bool is_ar =
      (archive_format(archive_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_AR;
  if (!is_ar || archive_filter_count(archive_.get()) > 1) return std::nullopt;
  return archive_filter_bytes(archive_.get(), 0);
}

}  // namespace provision

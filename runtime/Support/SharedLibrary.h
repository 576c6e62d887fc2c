#ifndef KDSL_RUNTIME_SUPPORT_SHAREDLIBRARY_H
#define KDSL_RUNTIME_SUPPORT_SHAREDLIBRARY_H

#include <span>
#include <string>

namespace kdsl::rt {

/// A vendor's library, opened at run time. It is never closed, since drivers
/// leave threads and exit handlers behind.
class SharedLibrary {
public:
  /// Opens the first of `names` that loads. Throws Error::Kind::NoDevice.
  explicit SharedLibrary(std::span<const std::string> names);

  /// The file of a library in this process whose name starts with `prefix`, or
  /// else an empty string.
  static std::string findLoaded(std::string_view prefix);

  /// The one of the names that loaded.
  const std::string &name() const { return fileName; }
  /// Its file, without links. That often has the whole version in its name.
  std::string path() const;

  bool has(const char *symbol) const;
  /// Points `function` at `symbol`. Throws Error::Kind::NoDevice.
  template <typename Function>
  void bind(Function *&function, const char *symbol) const {
    function = reinterpret_cast<Function *>(find(symbol));
  }

private:
  void *find(const char *symbol) const;

  void *handle = nullptr;
  std::string fileName;
};

} // namespace kdsl::rt

#endif // KDSL_RUNTIME_SUPPORT_SHAREDLIBRARY_H

#include "emit/library_names.hpp"

#include <array>

namespace byconst {
namespace {

// Each also with f or l after it.
constexpr std::string_view mathematics =
    " acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh drem erf erfc exp exp10"
    " exp2 expm1 fabs fdim finite floor fma fmax fmin fmod frexp gamma hypot ilogb j0 j1 jn ldexp"
    " lgamma llrint llround log log10 log1p log2 logb lrint lround modf nan nearbyint nextafter pow"
    " pow10 remainder remquo rint round roundeven scalb scalbn significand sin sinh sqrt tan tanh"
    " tgamma trunc y0 y1 yn isnan isinf isfinite isnormal signbit ";

// Those of C and POSIX whose names arithmetic might be given, or which a compiler has built in.
constexpr auto headers = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"stdlib.h",
     " a64l abort abs alloca atexit atof atoi atol atoll bsearch calloc div ecvt exit fcvt free "
     "gcvt"
     " getenv l64a labs ldiv llabs lldiv malloc mblen qsort rand random realloc srand srandom "
     "strtod"
     " strtof strtol strtoll strtoul strtoull system "},
    {"inttypes.h", " imaxabs imaxdiv "},
    {"stdio.h",
     " fclose feof ferror fflush fgetc fgets fopen fprintf fputc fputs fread fscanf fseek ftell"
     " fwrite getc getchar getline gets getw perror printf putc putchar puts putw remove rename"
     " rewind scanf snprintf sprintf sscanf "},
    {"string.h",
     " memchr memcmp memcpy memmove memset strcat strchr strcmp strcpy strdup strerror strlen"
     " strncat strncmp strncpy strrchr strstr strtok "},
    {"strings.h", " bcmp bcopy bzero ffs ffsl ffsll fls index rindex "},
    {"ctype.h",
     " isalnum isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct isspace"
     " isupper isxdigit toascii tolower toupper "},
    {"time.h",
     " asctime clock ctime daylight difftime dysize gmtime localtime mktime time timezone "},
    {"signal.h", " kill raise signal "},
    {"unistd.h",
     " access alarm close dup fork link nice pause pipe read sleep swab sync usleep write "},
});

}  // namespace

bool lists(std::string_view words, const std::string& name) {
  return words.contains(" " + name + " ");
}

std::string_view declaring_header(const std::string& name) {
  const bool has_suffix = name.ends_with('f') || name.ends_with('l');
  if (lists(mathematics, name) ||
      (has_suffix && lists(mathematics, name.substr(0, name.size() - 1)))) {
    return "math.h";
  }
  for (const auto& [header, names] : headers) {
    if (lists(names, name)) return header;
  }
  return "";
}

bool has_library_twin(const std::string& name, Type type) {
  if (lists(" daylight timezone ", name)) return true;  // variables
  if (type.bits < 32) return false;
  if (!type.is_signed)
    return lists(" alarm alloca malloc sleep srand srandom strerror usleep ", name);
  return declaring_header(name) == "ctype.h" ||
         lists(
             " abs close dup dysize exit ffs ffsl ffsll imaxabs l64a labs llabs nice putchar raise"
             " strerror ",
             name);
}

}  // namespace byconst

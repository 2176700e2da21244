// Prints types and values as the JSON of the Go type cType, one a line.
#include <cstddef>
#include <cstdio>
#include <type_traits>

namespace abicheck {

template <class T, class = void> constexpr size_t size = 0; // of void, a function or an opaque type
template <class T> constexpr size_t size<T, std::enable_if_t<!std::is_function_v<T> && !std::is_void_v<T>, std::void_t<decltype(sizeof(T))>>> = sizeof(T);

template <class T> constexpr const char *type_class() {
    if (std::is_void_v<T>) return "void";
    if (std::is_integral_v<T> || std::is_enum_v<T>) return "integer";
    if (std::is_floating_point_v<T>) return "float";
    if (std::is_pointer_v<T>) return "pointer";
    if (std::is_function_v<T>) return "function";
    return size<T> ? "aggregate" : "opaque";
}

template <class T> void describe(long long number = 0);

template <class Result, class... Parameters> void describe_parts(Result (*)(Parameters...)) {
    describe<Result>();
    ((printf(","), describe<Parameters>()), ...);
}

template <class T> void describe(long long number) {
    printf("{\"Class\":\"%s\",\"Size\":%zu,\"Number\":%lld,\"Parts\":[", type_class<T>(), size<T>, number);
    if constexpr (std::is_pointer_v<T>) describe<std::remove_pointer_t<T>>();
    if constexpr (std::is_function_v<T>) describe_parts((T *)nullptr);
    printf("]}");
}

} // namespace abicheck

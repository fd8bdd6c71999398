#include <iostream>
#include <versions.hpp>

int main() { std::cout << describe_versions() << '\n'; }

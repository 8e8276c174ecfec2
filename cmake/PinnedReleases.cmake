# The URL and the SHA-256 hash of each release that HALFSPACE_DOWNLOAD fetches.
set(halfspace_Eigen3_archive https://gitlab.com/libeigen/eigen/-/archive/5.0.1/eigen-5.0.1.tar.gz
    e9c326dc8c05cd1e044c71f30f1b2e34a6161a3b6ecf445d56b53ff1669e3dec)
set(halfspace_Catch2_archive https://github.com/catchorg/Catch2/archive/v3.16.0.tar.gz
    0957cae5821b17ce07f0833aaa52b5137643a8382203221f363a8303c109af34)
set(halfspace_benchmark_archive https://github.com/google/benchmark/archive/v1.9.5.tar.gz
    9631341c82bac4a288bef951f8b26b41f69021794184ece969f8473977eaa340)
set(halfspace_CLI11_archive https://github.com/CLIUtils/CLI11/archive/v2.7.2.tar.gz
    46eef3101da70852ec7af026e09d485ccee81813331c8c6052d39344443b83da)
set(halfspace_nlohmann_json_archive https://github.com/nlohmann/json/archive/v3.12.0.tar.gz
    4b92eb0c06d10683f7447ce9406cb97cd4b453be18d7279320f7b2f025c10187)
set(halfspace_csv_archive https://downloads.sourceforge.net/project/libcsv/libcsv/libcsv-3.0.3/libcsv-3.0.3.tar.gz
    d9c0431cb803ceb9896ce74f683e6e5a0954e96ae1d9e4028d6e0f967bebd7e4)

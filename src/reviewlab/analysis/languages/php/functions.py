"""The functions of PHP 8.5 and its usual extensions, and what is lowered to a call, such as `echo` and casts."""

from reviewlab.core.patterns import Pattern

_OF_AN_EXTENSION = Pattern(
    r"(array|preg|mb|json|ob|curl|mysqli|pg|ctype|hash|openssl|stream|xml|xmlwriter|libxml|posix|pcntl|socket|"
    r"sodium|iconv|ftp|gmp|ldap|spl|readline|finfo|timezone|collator|numfmt|datefmt|msgfmt|grapheme|intl\w*|locale"
    r"|transliterator|normalizer|resourcebundle|opcache|gc|zip|shmop|simplexml|msg|sem|shm|cal|exif|proc|ini)_\w+"
)
_OTHERS = """
    abs acos acosh addcslashes addslashes array arsort asin asinh asort assert assert_options atan atan2 atanh
    base64_decode base64_encode base_convert basename bcadd bcceil bccomp bcdiv bcdivmod bcfloor bcmod bcmul bcpow
    bcpowmod bcround bcscale bcsqrt bcsub bin2hex bindec bool boolval bzclose bzcompress bzdecompress bzerrno bzerror
    bzerrstr bzflush bzopen bzread bzwrite call_user_func call_user_func_array ceil chdir checkdate checkdnsrr chgrp
    chmod chop chown chr chroot chunk_split class_alias class_exists class_implements class_parents class_uses
    clearstatcache cli_get_process_title cli_set_process_title clone closedir closelog compact connection_aborted
    connection_status constant convert_uudecode convert_uuencode copy cos cosh count count_chars crc32 crypt current
    date date_add date_create date_create_from_format date_create_immutable date_create_immutable_from_format
    date_date_set date_default_timezone_get date_default_timezone_set date_diff date_format date_get_last_errors
    date_interval_create_from_date_string date_interval_format date_isodate_set date_modify date_offset_get date_parse
    date_parse_from_format date_sub date_sun_info date_sunrise date_sunset date_time_set date_timestamp_get
    date_timestamp_set date_timezone_get date_timezone_set debug_backtrace debug_print_backtrace debug_zval_dump decbin
    dechex decoct define defined deflate_add deflate_init deg2rad die dir dirname disk_free_space disk_total_space
    diskfreespace dl dns_check_record dns_get_mx dns_get_record dom_import_simplexml doubleval easter_date easter_days
    echo end enum_exists error_clear_last error_get_last error_log error_reporting escapeshellarg escapeshellcmd exec
    exit exp explode expm1 extension_loaded extract fclose fdatasync fdiv feof fflush fgetc fgetcsv fgets file
    file_exists file_get_contents file_put_contents fileatime filectime filegroup fileinode filemtime fileowner
    fileperms filesize filetype filter_has_var filter_id filter_input filter_input_array filter_list filter_var
    filter_var_array float floatval flock floor flush fmod fnmatch fopen forward_static_call forward_static_call_array
    fpassthru fpow fprintf fputcsv fputs fread frenchtojd fscanf fseek fsockopen fstat fsync ftell ftok ftruncate
    func_get_arg func_get_args func_num_args function_exists fwrite get_browser get_called_class get_cfg_var get_class
    get_class_methods get_class_vars get_current_user get_debug_type get_declared_classes get_declared_interfaces
    get_declared_traits get_defined_constants get_defined_functions get_defined_vars get_error_handler
    get_exception_handler get_extension_funcs get_headers get_html_translation_table get_include_path get_included_files
    get_loaded_extensions get_mangled_object_vars get_meta_tags get_object_vars get_parent_class get_required_files
    get_resource_id get_resource_type get_resources getcwd getdate getenv gethostbyaddr gethostbyname gethostbynamel
    gethostname getimagesize getimagesizefromstring getlastmod getmxrr getmygid getmyinode getmypid getmyuid getopt
    getprotobyname getprotobynumber getrandmax getrusage getservbyname getservbyport gettimeofday gettype glob gmdate
    gmmktime gmstrftime gregoriantojd gzclose gzcompress gzdecode gzdeflate gzencode gzeof gzfile gzgetc gzgets
    gzinflate gzopen gzpassthru gzputs gzread gzrewind gzseek gztell gzuncompress gzwrite hash header
    header_register_callback header_remove headers_list headers_sent hebrev hex2bin hexdec highlight_file
    highlight_string hrtime html_entity_decode htmlentities htmlspecialchars htmlspecialchars_decode http_build_query
    http_clear_last_response_headers http_get_last_response_headers http_response_code hypot iconv idate idn_to_ascii
    idn_to_utf8 ignore_user_abort image_type_to_extension image_type_to_mime_type implode in_array include include_once
    inet_ntop inet_pton inflate_add inflate_get_read_len inflate_get_status inflate_init int intdiv interface_exists
    intval ip2long iptcembed iptcparse is_a is_array is_bool is_callable is_countable is_dir is_double is_executable
    is_file is_finite is_float is_infinite is_int is_integer is_iterable is_link is_long is_nan is_null is_numeric
    is_object is_readable is_resource is_scalar is_soap_fault is_string is_subclass_of is_uploaded_file is_writable
    is_writeable iterator_apply iterator_count iterator_to_array jddayofweek jdmonthname jdtofrench jdtogregorian
    jdtojewish jdtojulian jdtounix jewishtojd join juliantojd key key_exists krsort ksort lcfirst lcg_value lchgrp
    lchown levenshtein link linkinfo localeconv localtime log log10 log1p long2ip lstat ltrim mail max md5 md5_file
    memory_get_peak_usage memory_get_usage memory_reset_peak_usage metaphone method_exists microtime mime_content_type
    min mkdir mktime move_uploaded_file mt_getrandmax mt_rand mt_srand natcasesort natsort net_get_interfaces next nl2br
    nl_langinfo number_format object octdec opendir openlog ord output_add_rewrite_var output_reset_rewrite_vars pack
    parse_ini_file parse_ini_string parse_str parse_url passthru password_algos password_get_info password_hash
    password_needs_rehash password_verify pathinfo pclose pdo_drivers pfsockopen php_ini_loaded_file
    php_ini_scanned_files php_sapi_name php_strip_whitespace php_uname phpcredits phpinfo phpversion pi popen pos pow
    prev print_r printf property_exists putenv quoted_printable_decode quoted_printable_encode quotemeta rad2deg rand
    random_bytes random_int range rawurldecode rawurlencode readdir readfile readgzfile readline readlink realpath
    realpath_cache_get realpath_cache_size register_shutdown_function register_tick_function rename request_parse_body
    require require_once reset restore_error_handler restore_exception_handler rewind rewinddir rmdir round rsort rtrim
    scandir serialize session_abort session_cache_expire session_cache_limiter session_commit session_create_id
    session_decode session_destroy session_encode session_gc session_get_cookie_params session_id session_module_name
    session_name session_regenerate_id session_register_shutdown session_reset session_save_path
    session_set_cookie_params session_set_save_handler session_start session_status session_unset session_write_close
    set_error_handler set_exception_handler set_file_buffer set_include_path set_time_limit setcookie setlocale
    setrawcookie settype sha1 sha1_file shell_exec show_source shuffle similar_text sin sinh sizeof sleep sort soundex
    sprintf sqrt srand sscanf stat str str_contains str_decrement str_ends_with str_getcsv str_increment str_ireplace
    str_pad str_repeat str_replace str_rot13 str_shuffle str_split str_starts_with str_word_count strcasecmp strchr
    strcmp strcoll strcspn strftime strip_tags stripcslashes stripos stripslashes stristr strlen strnatcasecmp strnatcmp
    strncasecmp strncmp strpbrk strpos strptime strrchr strrev strripos strrpos strspn strstr strtok strtolower
    strtotime strtoupper strtr strval substr substr_compare substr_count substr_replace symlink sys_get_temp_dir
    sys_getloadavg syslog system tan tanh tempnam time time_nanosleep time_sleep_until tmpfile token_get_all token_name
    touch trait_exists trigger_error trim uasort ucfirst ucwords uksort umask uniqid unixtojd unlink unpack
    unregister_tick_function unserialize unset urldecode urlencode use_soap_error_handler user_error usleep usort
    utf8_decode utf8_encode var_dump var_export version_compare vfprintf vprintf vsprintf wordwrap zend_version
    zlib_decode zlib_encode zlib_get_coding_type
"""
_NAMES = frozenset(_OTHERS.split())


def is_builtin(name: str) -> bool:
    return name.lower() in _NAMES or _OF_AN_EXTENSION.fullmatch(name.lower()) is not None

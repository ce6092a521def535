"""The wording and markup by which walls are known. Only a page with little text needs them, so `re` compiles them then.

Wording is matched against text in lower case.
"""

LOGIN_WORDS = (
    r"\b(log ?in|log ?on|sign ?in|log-in|sign-in|anmeld|einloggen|connexion|se connecter|connectez-vous"
    r"|identifiez-vous|iniciar sesi|inicia sesi|acceder|accedi|iniciar sess|entrar|inloggen|aanmelden|logga in"
    r"|logg inn|log ind|kirjaudu|zaloguj|logowanie|přihlá|giriş|вход|войти|увійти|authenticat|password.protected"
    r"|members only)|ログイン|サインイン|登录|登入|로그인|تسجيل الدخول"
)
# A heading that says no more than "log in", as over a form that asks for the name first.
LOGIN_HEADING = (
    r"(please )?(log|sign)[ -]?in( (to|with) .{1,40}| required)?|anmelden|anmeldung erforderlich|connexion|se connecter"
    r"|iniciar sesión|accedi|inloggen|вход|ログイン|登录|로그인|(authentication|authori[sz]ation) required|members only"
    r"|subscribe to (continue|keep) reading"
)
# A form that hands the visitor on to a single sign-on service.
LOGIN_MARKUP = r"name=.?SAMLRequest"
LOGIN_DEMAND = (
    r"\b(must|need to|have to|please) (be )?(log|sign)(ged|ed)?[ -]?in\b|(log|sign) ?in to (continue|view|see|read)"
    r"|session (has )?(expired|timed out)|bitte melden sie sich an|veuillez vous connecter|ログインしてください"
    r"|请先?登录"
)
# Links that stand around a login form or a notice, and so say nothing for a list.
ACCOUNT_LINK = LOGIN_WORDS + (
    r"|passw|kennwort|mot de passe|contraseña|senha|wachtwoord|парол|パスワード|密码|forgot|regist|sign ?up|account"
    r"|konto|compte|cuenta|subscri|continue with|\bhelp|hilfe|privacy|datenschutz|terms|impressum|cookie|contact"
    r"|^home$|\bback\b|^(facebook|twitter|x|instagram|linkedin|youtube)$"
)

CHECK_WORDS = (
    r"checking (your browser|if the site connection)|(verify|verifying|confirm|prove) (that )?you(’re|'re| are) "
    r"(a )?(human|not a (ro)?bot)|making sure you(’re|'re| are) not a (ro)?bot|are you a (human|robot)\?"
    r"|verifying your (browser|connection)|enable javascript and cookies to continue|unusual traffic from your"
    r"|solve (this|the) captcha|(think|suspect) (that )?you (are|were|might be) a (ro)?bot"
    r"|your request is being verified|complete the security check|press (&|and) hold to confirm"
    r"|browser wird (über|ge)prüft|überprüfung ihres browsers|dass sie (ein mensch|kein (ro)?bot(er)?) sind"
    r"|vérification de votre navigateur|que vous (êtes (un )?humain|n['’]êtes pas un robot)"
    r"|(comprobando|verificando) (tu|su|o seu|seu) navegador|que (eres|usted es) (un ser )?humano|no eres un robot"
    r"|non (sei|essere) un robot|проверка (вашего )?браузера|что вы не робот|ロボットではない|ブラウザを確認して"
    r"|正在检查您的浏览器|验证您是(否是)?真人|人机验证"
)
# On a page that reloads itself or hides from search engines.
WAIT_WORDS = r"please wait (while|a|up to)|(will|should) (be )?redirect(ed)? (you )?(shortly|automatically)"
CHECK_HEADING = (
    r"(just a|one) moment(, please)?|attention required|security check(point)?|(human|bot|browser) verification"
    r"|robot check|captcha|ddos-guard|client challenge|pardon our interruption"
    r"|you are (now )?in (line|the queue)|waiting room powered by .{1,30}|rate limit(ed| exceeded)"
    r"|nur einen moment|un instant|un momento"
)
# A firewall's refusal, which may come with a table of details.
REFUSAL_HEADING = (
    r"(error:? )?(403 )?(access denied|forbidden|request (rejected|blocked)|(429 )?too many requests)"
    r"|zugriff verweigert|access to this (page|site) has been \w+|(sorry, )?you have been blocked"
    r"|the request could not be satisfied|accès refusé|acceso denegado|.{0,20}(website|web application) firewall"
)
# What only the challenge page of a protection service holds. Their scripts alone are on ordinary pages too.
CHECK_MARKUP = (
    r"_cf_chl_opt|cf-browser-verification|id=.challenge-(form|running)|captcha-delivery\.com/(captcha|c\.js|i\.js)"
    r"|id=.px-captcha|Incapsula incident ID|id=.anubis_challenge|gokuProps|sucuri_cloudproxy_js|/\.well-known/sgcaptcha"
    r"|ddos-guard/js-challenge|id=.sec-if-cpt-container|bm-verify=|/errors/validateCaptcha"
)

CONSENT_TOPIC = r"cookie|tracking|(our|unsere|nos) part[en]|куки|クッキー|쿠키|our \d+ partners|legal (drinking )?age"
CONSENT_BUTTON = (
    r"\b(accept|agree|allow|akzeptier|zustimmen|einverstanden|j['’]accepte|acept|accett|aceit|akkoord|godkänn"
    r"|godta|hyväksy|akceptuj|zgadzam|souhlas|kabul|принять|соглас)|同意|接受|동의|^yes\b"
)
CONSENT_HEADING = (
    r"before you continue|we (value|respect|care about) your privacy|your privacy (choices|matters)|cookie ?wall"
    r"|^(cookie )?consent$|bevor sie (zu .{1,30} weitergehen|fortfahren)|zustimm|einwillig|avant (de continuer"
    r"|d['’]accéder)|antes de (continuar|ir a)|prima di continuare|voordat je (verder|door)|privacy gate"
    r"|^your privacy$|^age (verification|check)$|are you (over |at least )?(18|21)"
)
CONSENT_ADDRESS = r"//consent\.|/(consent|zustimmung|cookie-?wall|privacy-?gate)\b"

# The site itself is down. "The bridge is closed for maintenance" is news.
MAINTENANCE_WORDS = (
    r"\b(site|website|server|forum|shop|portal|we)(['’]re| is| are| will be)? (\w+ ){0,3}(under|undergoing|down for"
    r"|offline for|unavailable (for|due to)|in|performing|doing|carrying out) (\w+ ){0,2}maintenance(?! (work )?(on|of"
    r"|at|to) (?!(the|our|this) ((web)?site|server|system)))|unavailable for scheduled maintenance"
    r"|critical error on (this|your) website|website encountered an unexpected error"
    r"|\bwe(['’]re| are) (\w+ )?(upgrading|updating|working on) (our|the) (new )?((web)?site|systems?|servers?)"
    r"|\b(we|site|website)( will|['’]ll) be back online|\b(site"
    r"|website) is (temporarily|currently) (unavailable|offline)|(seite|website|shop|portal) .{0,50}(wartungsarbeiten"
    r"|wartungsmodus|gewartet)|wartungsarbeiten.{0,40}(seite|website)|site (\w+ ){0,3}en (cours de )?maintenance"
    r"|(sitio|web|página) (\w+ ){0,3}en mantenimiento|sito (\w+ ){0,3}in manutenzione|site (\w+ ){0,3}em manutenção"
    r"|site is (\w+ ){0,2}in onderhoud|сайт.{0,40}(техническ|обслуживани)|(ただいま|只今|現在"
    r"|サイトは).{0,12}メンテナンス中|(网站|系统)(正在)?(升级)?维护中"
)
MAINTENANCE_HEADING = (
    r"((web)?site |scheduled |temporarily |currently )?(down for |under |offline for "
    r"|closed for )?(scheduled )?maintenance( mode| in progress| en cours)?|(we(['’]ll| will) )?(be )?(right back"
    r"|back (soon|shortly))|(503 )?(service |site )?temporarily (unavailable|offline)|(503 )?service unavailable"
    r"|(50[024] )?(bad gateway|gateway time-?out|internal server error)|error establishing a database connection"
    r"|((web)?site )?under construction|(account|website|site) (is )?suspended|welcome to nginx|database error"
    r"|(oops[,!.]? |sorry, )?(something went wrong|an (unexpected )?error (has )?occurred)"
    r"|wartung(sarbeiten|smodus)?|wir sind (bald|gleich) (wieder da|zurück)|en maintenance|(en )?mantenimiento"
    r"|(in )?manutenzione|(em )?manutenção|onderhoud|przerwa techniczna|технические работы|メンテナンス中(です)?"
    r"|维护中|점검 ?중"
)
